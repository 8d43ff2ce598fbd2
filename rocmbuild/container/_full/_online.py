"""Gives the cases of `--online` their wheels, and this machine's way to the network."""

import hashlib
import os
import subprocess
import sys
from collections.abc import Sequence
from dataclasses import replace
from pathlib import Path

from rocmbuild import _engine
from rocmbuild._files import remove_path
from rocmbuild._network import ca_bundle, proxy_variables
from rocmbuild.container._redaction import redactor
from rocmbuild.errors import MachineError

_BUNDLE = "/run/rocmbuild-ca-bundle"


def install(requirements: Sequence[str], python: str, cache: Path) -> str:
    """Install just these wheels, and return their folder's name in ``cache``."""
    name = "wheels-" + hashlib.sha256("\n".join(requirements).encode()).hexdigest()[:12]
    if (cache / name).is_dir():
        return name
    scratch = cache / f"{name}.{os.getpid()}"
    pip = [sys.executable, "-m", "pip", "install", "--quiet", "--no-deps", "--no-compile"]
    pip += ["--only-binary=:all:", f"--python-version={python}", f"--target={scratch}"]
    try:
        done = subprocess.run([*pip, *requirements], capture_output=True, text=True)
        if done.returncode:
            raise MachineError(
                "not-installed",
                f"pip cannot install {', '.join(requirements)}:\n{redactor()(done.stderr)[-1000:]}",
                "Check the network, or leave out --online.",
            )
        if not (cache / name).is_dir():
            scratch.rename(cache / name)
    finally:
        remove_path(scratch)
    return name


def with_network(container: _engine.Container) -> _engine.Container:
    hub = [name for name in os.environ if name.startswith("HF_HUB_") or name == "HF_ENDPOINT"]
    env = [*proxy_variables(), *hub]
    env += [name for name in ("PIP_INDEX_URL", "PIP_DEFAULT_TIMEOUT") if name in os.environ]
    mounts = list(container.mounts)
    if bundle := ca_bundle():
        mounts.append(_engine.Mount(bundle.resolve(), _BUNDLE, read_only=True))
        env += [f"{name}={_BUNDLE}" for name in ("SSL_CERT_FILE", "REQUESTS_CA_BUNDLE", "PIP_CERT")]
    # A proxy may listen on the host's loopback.
    return replace(container, network="host", mounts=mounts, env=[*container.env, *env])
