"""Sets what the containers of `run` and `smoke` have in common: the user and the cards."""

import os
import pwd
from collections.abc import Sequence
from contextlib import suppress
from dataclasses import dataclass
from pathlib import Path

from rocmbuild import _engine
from rocmbuild.catalog import OVERRIDE
from rocmbuild.container._selection import GpuSelection
from rocmbuild.errors import MachineError
from rocmbuild.host import default_sysroot, require_device_access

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


def _engine_info() -> _engine.EngineInfo | None:
    with suppress(MachineError):  # `run --print` needs no engine.
        return _engine.info()
    return None


def _devices(selection: GpuSelection) -> dict[str, Path]:
    """Map device names in the container to host paths. An empty selection means all cards."""
    nodes = [gpu.render_node or "/dev/dri" for gpu in selection.gpus] or ["/dev/dri"]
    return {name: default_sysroot().absolute() / name[1:] for name in ("/dev/kfd", *nodes)}


def base_container(image: str, selection: GpuSelection | None) -> _engine.Container:
    """Return a container that runs as the user, with the selected cards and no others."""
    user, engine = real_user(), _engine_info()
    devices = _devices(selection) if selection else {}
    files = [path for path in devices.values() if path.exists() and not path.is_dir()]
    files += [file for path in devices.values() for file in path.glob("renderD*")]
    # By number, since a name would be looked up in the image.
    groups: Sequence[int | str] = sorted({file.stat().st_gid for file in files})
    if engine and files:
        require_device_access(engine, files, user.uid, user.gid)
        if engine.rootless:
            groups = ["keep-groups"] if engine.keeps_groups else []
    # The image has no account of that number, and Python's getpass then needs a name.
    env = [f"USER={user.name}"]
    if selection and selection.override:
        env.append(f"{OVERRIDE}={selection.override}")
    return _engine.Container(
        image=image,
        init=True,
        devices=[name if str(path) == name else f"{path}:{name}" for name, path in devices.items()],
        groups=groups,
        # A rootless engine maps its root to the user.
        user="0:0" if engine and engine.rootless else f"{user.uid}:{user.gid}",
        shared_memory=_SHARED_MEMORY,
        env=env,
    )
