"""Sets what the containers of `run` and `smoke` have in common: the user and the cards."""

import os
import pwd
import stat
from collections.abc import Sequence
from dataclasses import dataclass
from pathlib import Path

from rocmbuild import _engine
from rocmbuild.catalog import OVERRIDE
from rocmbuild.container._selection import GpuSelection
from rocmbuild.errors import MachineError
from rocmbuild.host import default_sysroot

# A limit, not a reservation. Docker's 64 MB is too little for data loaders.
_SHARED_MEMORY = "16g"


@dataclass(frozen=True)
class User:
    uid: int
    gid: int
    name: str


def real_user() -> User:
    """Return whoever typed the command, also through sudo."""
    uid, gid = os.getuid(), os.getgid()
    behind_sudo = [os.environ.get(name, "") for name in ("SUDO_UID", "SUDO_GID")]
    if uid == 0 and all(number.isdecimal() for number in behind_sudo):
        uid, gid = map(int, behind_sudo)
    try:
        return User(uid, gid, pwd.getpwuid(uid).pw_name)
    except KeyError:
        return User(uid, gid, "user")


def _kind_of_engine() -> tuple[bool, bool]:
    """Return whether the engine is rootless, and whether it is Podman."""
    try:
        engine = _engine.info()
    except MachineError:
        return False, False  # `run --print` needs no engine.
    return engine.rootless, engine.is_podman


def _devices(selection: GpuSelection) -> dict[str, Path]:
    """Map device names in the container to host paths. An empty selection means all cards."""
    nodes = [gpu.render_node or "/dev/dri" for gpu in selection.gpus] or ["/dev/dri"]
    return {name: default_sysroot().absolute() / name[1:] for name in ("/dev/kfd", *nodes)}


def _device_files(path: Path) -> list[Path]:
    if path.is_dir():
        return sorted(path.glob("renderD*"))
    return [path] if path.exists() else []


def _needs_extra_group(device: Path, user: User) -> bool:
    facts = device.stat()
    if facts.st_mode & stat.S_IWOTH or facts.st_uid == user.uid or facts.st_gid == user.gid:
        return False
    return "system.posix_acl_access" not in os.listxattr(device)


def _require_rootless_access(files: list[Path], user: User) -> None:
    if closed := [str(file) for file in files if _needs_extra_group(file, user)]:
        raise MachineError(
            "no-gpu",
            f"Only a group may open {' and '.join(closed)}, "
            "and a rootless engine's containers are in none of your groups.",
            f"Run `sudo setfacl -m u:{user.name}:rw {' '.join(closed)}`, or make that last with "
            'the udev rules KERNEL=="kfd", MODE="0666" and KERNEL=="renderD*", MODE="0666".',
        )


def base_container(image: str, selection: GpuSelection | None) -> _engine.Container:
    """Return a container that runs as the user, with the selected cards and no others."""
    user, (rootless, is_podman) = real_user(), _kind_of_engine()
    devices = _devices(selection) if selection else {}
    files = [file for path in devices.values() for file in _device_files(path)]
    # By number, since a name would be looked up in the image.
    groups: Sequence[int | str] = sorted({file.stat().st_gid for file in files})
    if rootless and is_podman:
        groups = ["keep-groups"] if files else []
    elif rootless:
        _require_rootless_access(files, user)
        groups = []
    # The image has no account of that number, and Python's getpass then needs a name.
    env = [f"USER={user.name}"]
    if selection and selection.override:
        env.append(f"{OVERRIDE}={selection.override}")
    return _engine.Container(
        image=image,
        init=True,
        devices=[name if str(path) == name else f"{path}:{name}" for name, path in devices.items()],
        groups=groups,
        # SELinux would keep the container from the card, and from the user's folders.
        security_options=["label=disable"] if is_podman else [],
        # A rootless engine maps its root to the user.
        user="0:0" if rootless else f"{user.uid}:{user.gid}",
        shared_memory=_SHARED_MEMORY,
        env=env,
    )
