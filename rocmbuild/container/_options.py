"""The docker options that `run` and `smoke` have in common."""

import csv
import io
import os
import pwd
from dataclasses import dataclass
from pathlib import Path

from rocmbuild import _engine
from rocmbuild.container._exposure import Exposure, device_options
from rocmbuild.errors import MachineError

# A limit, not a reservation. Docker's 64 MB is too little for data loaders.
_SHARED_MEMORY = "16g"


@dataclass(frozen=True)
class User:
    uid: int
    gid: int
    name: str


def real_user() -> User:
    """Whoever typed the command, also through sudo."""
    uid, gid = os.getuid(), os.getgid()
    behind_sudo = [os.environ.get(name, "") for name in ("SUDO_UID", "SUDO_GID")]
    if uid == 0 and all(number.isdecimal() for number in behind_sudo):
        uid, gid = map(int, behind_sudo)
    try:
        return User(uid, gid, pwd.getpwuid(uid).pw_name)
    except KeyError:
        return User(uid, gid, "user")


def _is_rootless() -> bool:
    try:
        answer = _engine.attempt("info", "--format", "{{.SecurityOptions}}", timeout=30)
    except MachineError:
        return False  # `run --print` needs no engine.
    return "rootless" in answer.stdout


def common_options(exposure: Exposure | None) -> list[str]:
    user = real_user()
    # A rootless engine maps its root to the user, and has none of the host's groups to give.
    rootless = _is_rootless()
    return [
        "--rm",
        "--init",
        *(device_options(exposure, groups=not rootless) if exposure else ()),
        f"--shm-size={_SHARED_MEMORY}",
        "--user=0:0" if rootless else f"--user={user.uid}:{user.gid}",
        # The image has no account of that number, and Python's getpass then needs a name.
        f"--env=USER={user.name}",
    ]


def bind(source: Path, target: str, *flags: str) -> str:
    """Unlike --volume, --mount takes a path with a colon; its value is a line of CSV."""
    line = io.StringIO()
    csv.writer(line).writerow(["type=bind", f"source={source}", f"target={target}", *flags])
    return "--mount=" + line.getvalue().removesuffix("\r\n")
