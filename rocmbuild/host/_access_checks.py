"""Check that the user and the engine's containers may open the GPU's device files."""

import grp
import os
import shlex
import stat
from collections.abc import Iterable, Iterator, Sequence
from pathlib import Path

from rocmbuild import _engine
from rocmbuild.errors import MachineError
from rocmbuild.host._gpus import HostGpu
from rocmbuild.host._rules import Problem
from rocmbuild.host._system import default_sysroot

_GROUP_ACCESS = stat.S_IRGRP | stat.S_IWGRP
_UDEV_RULES = "/etc/udev/rules.d/70-kfd.rules"
_GIVE_DEVICES_TO_RENDER = (
    "sudo groupadd --force --system render",
    f"""echo 'KERNEL=="kfd|renderD*", GROUP="render", MODE="0660"' | sudo tee {_UDEV_RULES}""",
    "sudo udevadm control --reload",
    "sudo udevadm trigger --subsystem-match=kfd --subsystem-match=drm",
    "sudo usermod -aG render $USER",
)


def device_files(gpus: Sequence[HostGpu], sysroot: Path) -> dict[str, Path]:
    names = ["/dev/kfd", *(gpu.render_node for gpu in gpus if gpu.render_node)]
    return {name: path for name in names if (path := sysroot / name[1:]).exists()}


def require_device_access(
    engine: _engine.EngineInfo, devices: Iterable[Path], uid: int, gid: int
) -> None:
    """Raise if the containers that this user starts cannot open the device files."""
    files = {str(path): path for path in devices}
    for problem in engine_problems(engine, files, default_sysroot(), (uid, gid)):
        remedy = f"{problem.remedy} Run: {problem.command}"
        raise MachineError(
            "remote-engine" if problem.id == "remote-engine" else "no-gpu", problem.message, remedy
        )


def engine_problems(
    engine: _engine.EngineInfo,
    devices: dict[str, Path],
    sysroot: Path,
    user: tuple[int, int] | None = None,
) -> Iterator[Problem]:
    # In a container on the host's socket the names differ too, and the engine has the card.
    in_container = any((sysroot / mark).exists() for mark in (".dockerenv", "run/.containerenv"))
    if devices and (engine.is_desktop or not (engine.is_local or in_container)):
        where = "in Docker Desktop's virtual machine" if engine.is_desktop else f"on {engine.name}"
        yield Problem(
            "remote-engine",
            "fatal",
            f"The engine runs {where}, so its containers cannot use this machine's card.",
            "Install Docker Engine here if it is missing, unset DOCKER_HOST, and switch to it.",
            "docker context use default",
        )
        return
    if not engine.rootless or engine.keeps_groups:
        return
    uid, gid = user or (os.getuid(), os.getgid())
    if closed := [name for name, path in devices.items() if _needs_extra_group(path, uid, gid)]:
        crun = "Install crun and make it Podman's runtime, or give" if engine.is_podman else "Give"
        yield Problem(
            "rootless-permission",
            "fatal",
            f"Only a group may open {' and '.join(closed)}, and the containers of this rootless "
            "engine are in none of your groups.",
            f"{crun} yourself access with an ACL. To make that permanent, put "
            f'KERNEL=="kfd|renderD*", MODE="0666" in {_UDEV_RULES}.',
            f"sudo setfacl -m u:$USER:rw {shlex.join(closed)}",
        )


def _needs_extra_group(device: Path, uid: int, gid: int) -> bool:
    info = device.stat()
    if info.st_mode & stat.S_IWOTH or info.st_uid == uid or info.st_gid == gid:
        return False
    return "system.posix_acl_access" not in os.listxattr(device)


def permission_problems(devices: dict[str, Path]) -> Iterator[Problem]:
    refused = [name for name, path in devices.items() if not os.access(path, os.R_OK | os.W_OK)]
    if not refused:
        return
    message = f"You may not open {' or '.join(refused)}."
    infos = [devices[name].stat() for name in refused]
    if all(info.st_gid and info.st_mode & _GROUP_ACCESS == _GROUP_ACCESS for info in infos):
        groups = ",".join(sorted({_group_name(info.st_gid) for info in infos}))
        remedy = f"Join {groups} and log in again. `rocmbuild run` works even without that."
        command = f"sudo usermod -aG {shlex.quote(groups)} $USER"
        yield Problem("kfd-permission", "fatal", message, remedy, command, (command,))
    else:
        message += " No group of users may."
        remedy = "Give them to the group render with a udev rule, join it and log in again."
        yield Problem("kfd-permission", "fatal", message, remedy, commands=_GIVE_DEVICES_TO_RENDER)


def _group_name(number: int) -> str:
    try:
        return grp.getgrgid(number).gr_name
    except KeyError:
        return str(number)
