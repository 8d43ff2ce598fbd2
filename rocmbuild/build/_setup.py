"""Install what a build needs and the machine lacks: buildx and the base image."""

import os
import platform
import shutil
import subprocess
from collections.abc import Sequence
from pathlib import Path

from rocmbuild import _conda, _engine, _labels
from rocmbuild._files import atomic_path
from rocmbuild._leaks import require_no_secret
from rocmbuild._network import Mirrors, mirror_addresses
from rocmbuild._paths import PAYLOAD
from rocmbuild._reporter import Reporter
from rocmbuild._secrets import Secrets
from rocmbuild.build._lock import bootstrapped_name
from rocmbuild.build._scratch import scratch_folder
from rocmbuild.catalog import BaseImage
from rocmbuild.errors import DockerError, MachineError, NoBuildxError

_PULL_SECONDS = 300
_BUILDX = (
    "513866761c507bf6f74fa658f8b6ac20e4a91d83ac4bd0eb8bec54d217e60dc4 "
    "linux-64/docker-buildx-0.34.1-hfc2019e_0.conda"
)
# The mirrors serve the downloads, and the image keeps Debian's own addresses.
_MIRROR_HOOKS = (
    '--setup-hook=cd "$1/etc/apt" && mv sources.list original '
    '&& bash -c "$MIRRORED" <original >sources.list',
    '--customize-hook=cd "$1/etc/apt" && mv original sources.list',
)


def ensure_buildkit(reporter: Reporter, mirrors: Sequence[str] = ()) -> None:
    try:
        _engine.require_buildkit()
    except NoBuildxError as error:
        if (platform.system(), platform.machine()) != ("Linux", "x86_64"):
            error.remedy = "Install your system's docker-buildx package."
            raise
        config = Path(os.environ.get("DOCKER_CONFIG") or Path.home() / ".docker")
        plugin = config / "cli-plugins" / "docker-buildx"
        if os.path.lexists(plugin):
            error.remedy = f"{plugin} does not work. Remove it, and run `rocmbuild setup` again."
            raise
        reporter.note(f"Installing conda-forge's docker-buildx as {plugin}")
        with scratch_folder(_engine.info()) as scratch, atomic_path(plugin) as partial:
            _conda.unpack(_conda.download(_BUILDX, scratch, mirrors), scratch / "prefix")
            shutil.copy(scratch / "prefix" / "bin" / "docker-buildx", partial)
        _engine.require_buildkit()


def ensure_base_image(
    base: BaseImage, always_bootstrap: bool, reporter: Reporter, mirrors: Sequence[str] = ()
) -> str:
    """Pull or make the base image, and return its name."""
    own, secrets = bootstrapped_name(base), Secrets(mirror_addresses(mirrors))
    for name in [own] if always_bootstrap else [base.image, own]:
        if _engine.inspect_image(name):
            return name
    if not always_bootstrap:
        reporter.note(f"Pulling {base.image}")
        try:
            _engine.pull(base.image, timeout=_PULL_SECONDS)
        except DockerError as error:
            reporter.note(secrets.redact(f"{base.image} cannot be pulled: {error.message}"))
        else:
            return base.image
    if base.bootstrap is None:
        raise MachineError(
            "no-base-image",
            f"{base.image} cannot be made from Debian's packages.",
            "Load it with `docker load`, or name another image with --base-image.",
        )
    if shutil.which("mmdebstrap") is None:
        raise MachineError(
            "no-mmdebstrap",
            "Making a base image without a registry takes mmdebstrap, which is not installed.",
            "Run `sudo apt install mmdebstrap debian-archive-keyring`.",
        )
    reporter.note(f"Making {own} from Debian's packages, with mmdebstrap")
    with scratch_folder(_engine.info()) as scratch, secrets.redacting_errors():
        archive = scratch / "base.tar"
        # These two would put the host's name and name servers into every image.
        private = '--customize-hook=rm -f "$1/etc/hostname" "$1/etc/resolv.conf"'
        hooks = [private, *(_MIRROR_HOOKS if mirrors else ())]
        variables = {
            "ROCMBUILD_MIRRORS": "\n".join(map(" ".join, Mirrors(mirrors).pairs.items())),
            "MIRRORED": (PAYLOAD / "bin" / "mirrored").read_text(),
        }
        made = subprocess.run(
            ["mmdebstrap", "--variant=apt", *hooks, base.bootstrap, str(archive)],
            env=os.environ | variables,
            stdin=subprocess.DEVNULL,
            capture_output=True,
            text=True,
        )
        if made.returncode:
            raise MachineError(
                "no-base-image",
                "mmdebstrap failed:\n" + "\n".join(made.stderr.splitlines()[-8:]),
                "It needs the network, Debian's current keyring, and root or user namespaces.",
            )
        require_no_secret(secrets, reporter, files=[archive])
        _engine.import_image(archive, own, {_labels.BOOTSTRAPPED: base.image}, ["bash"])
    return own
