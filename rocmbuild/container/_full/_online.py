"""Gives the cases of `--online` their downloads, and this machine's way to the network."""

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
from rocmbuild._paths import PAYLOAD
from rocmbuild.catalog import Source
from rocmbuild.container._redaction import redactor
from rocmbuild.errors import MachineError

_BUNDLE = "/run/rocmbuild-ca-bundle"


def install(requirements: Sequence[str], python: str, cache: Path) -> str:
    """Install just these wheels, and return their folder's name in ``cache``."""
    pip = ["pip", "install", "--quiet", "--no-deps", "--no-compile", "--only-binary=:all:"]
    return _download([*pip, f"--python-version={python}", *requirements], "--target", cache)


def fetch(source: Source, cache: Path) -> str:
    """Unpack the source, and return its path in ``cache``."""
    keys = ("url", "fallback_url", "pypi", "apt", "file", "sha256", "subfolder")
    given = {key.replace("_", "-"): getattr(source, key) for key in keys}
    command = ["rocmbuild.payload.build.fetch", "source"]
    command += [f"--{key}={value}" for key, value in given.items() if value]
    return f"{_download(command, '--root', cache)}/src/source"


def _download(module: Sequence[str], folder_flag: str, cache: Path) -> str:
    """Let a module of Python fill a folder of ``cache``, unless it has, and return its name."""
    name = "download-" + hashlib.sha256("\n".join(module).encode()).hexdigest()[:12]
    if (cache / name).is_dir():
        return name
    scratch = cache / f"{name}.{os.getpid()}"
    path = os.pathsep.join([str(Path(sys.executable).parent), str(PAYLOAD / "bin"), os.defpath])
    try:
        done = subprocess.run(
            [sys.executable, "-m", *module, f"{folder_flag}={scratch}"],
            env=os.environ | {"PATH": path},
            capture_output=True,
            text=True,
            errors="replace",
        )
        if done.returncode:
            raise MachineError(
                "not-downloaded",
                f"Cannot download what the cases need:\n{redactor()(done.stderr)[-1000:]}",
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
