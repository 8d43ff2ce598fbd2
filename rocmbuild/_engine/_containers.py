"""Run a container, or read an image's files without starting one."""

import atexit
import csv
import io
import os
import re
import shutil
import socket
import subprocess
from collections.abc import Iterator, Sequence
from contextlib import AbstractContextManager, contextmanager, suppress
from dataclasses import dataclass, replace
from functools import cache
from pathlib import Path
from typing import IO, Any

from rocmbuild._engine._client import (
    ANSWER_SECONDS,
    attempt,
    call,
    flags,
    program,
    start,
    streaming,
    validate_reference,
)
from rocmbuild._engine._info import EngineInfo, info
from rocmbuild.errors import MachineError

DOCKER_ERROR_EXIT_CODE = 125
_OWNER = "org.rocmbuild.owner"
# A killed process sends no line, and its client may yet be starting a container: so look again.
_WATCHDOG = """
read -r pauses || pauses="0 1 5"
for pause in $pauses; do
    sleep "$pause"
    for id in $("$0" ps --all --quiet --filter="label=$1"); do "$0" rm --force --volumes "$id"; done
done
"""


@dataclass(frozen=True)
class Mount:
    source: Path
    target: str
    read_only: bool = False


@dataclass(frozen=True, kw_only=True)
class Container:
    """A container that is removed when it ends. ``devices``, ``env``, ``ports`` and ``volumes``
    are written as users write them for ``docker run``."""

    image: str
    command: Sequence[str] = ()
    entrypoint: str | None = None
    name: str | None = None
    interactive: bool = False
    terminal: bool = False
    init: bool = False
    devices: Sequence[str] = ()
    groups: Sequence[int | str] = ()
    user: str | None = None
    shared_memory: str | None = None
    mounts: Sequence[Mount] = ()
    workdir: str | None = None
    network: str | None = None
    ports: Sequence[str] = ()
    volumes: Sequence[str] = ()
    env: Sequence[str] = ()


def command_line(container: Container) -> list[str]:
    """Return the whole ``docker run`` line."""
    # SELinux denies a confined container the host's files and devices. Elsewhere this does nothing.
    uses_host = container.mounts or container.volumes or container.devices
    options = {
        "interactive": container.interactive,
        "tty": container.terminal,
        "rm": True,
        "init": container.init,
        "name": container.name,
        "device": container.devices,
        "group-add": container.groups,
        "security-opt": "label=disable" if uses_host else None,
        "shm-size": container.shared_memory,
        "user": container.user,
        "mount": [_bind(mount) for mount in container.mounts],
        "workdir": container.workdir,
        "network": container.network,
        "publish": container.ports,
        "volume": container.volumes,
        "env": container.env,
        "entrypoint": container.entrypoint,
    }
    image = validate_reference(container.image)
    return [program(), "run", *flags(options), image, *container.command]


def _bind(mount: Mount) -> str:
    """Return the value of --mount, a line of CSV. Unlike --volume, it takes a path with a colon."""
    fields = ["type=bind", f"source={mount.source}", f"target={mount.target}"]
    if mount.read_only:
        fields.append("readonly")
    line = io.StringIO()
    csv.writer(line).writerow(fields)
    return line.getvalue().removesuffix("\r\n")


def start_container(container: Container, **options: Any) -> subprocess.Popen[bytes]:
    """Start a container that cannot outlive this process. ``options`` are those of ``Popen``."""
    engine, run, *arguments = command_line(container)
    return start([run, f"--label={_watched_label(engine)}", *arguments], **options)


@cache
def _watched_label(engine: str) -> str:
    """Return a label whose containers a watchdog removes when this process ends, even by a kill."""
    label = f"org.rocmbuild.process={os.urandom(8).hex()}"
    watchdog = subprocess.Popen(
        ["/bin/sh", "-c", _WATCHDOG, engine, label],
        cwd="/",
        stdin=subprocess.PIPE,
        stdout=subprocess.DEVNULL,
        stderr=subprocess.DEVNULL,
        start_new_session=True,
    )

    @atexit.register
    def finish() -> None:
        with suppress(subprocess.TimeoutExpired):
            watchdog.communicate(b"0\n", ANSWER_SECONDS)

    return label


def remove_container(name: str) -> None:
    """Stop and remove it. One that is gone, or whose engine is, is left alone."""
    with suppress(MachineError):
        attempt("rm", "--force", "--volumes", name, timeout=ANSWER_SECONDS)


def run_container(
    container: Container, timeout: float | None = None
) -> subprocess.CompletedProcess[str]:
    """Run it to its end, and return what it printed, whatever its exit code."""
    name = container.name or f"rocmbuild-{os.urandom(6).hex()}"
    engine, run, *arguments = command_line(replace(container, name=name))
    try:
        return attempt(run, f"--label={_watched_label(engine)}", *arguments, timeout=timeout)
    except BaseException:
        remove_container(name)
        raise


def free_disk(engine: EngineInfo, image: str | None = None) -> int | None:
    """Return the free bytes of the disk that holds the layers, or None if that is unknown.

    Where the engine does not say which disk that is, a container of ``image`` measures it.
    """
    is_visible = engine.is_local and os.path.isdir(engine.layers_dir)
    if image and (engine.uses_containerd_store or not is_visible):
        df = Container(image=image, entrypoint="df", command=["-Pk", "/"], network="none")
        figures = re.search(r"\d+ +\d+ +(\d+) +\d+%", run_container(df).stdout)
        return int(figures[1]) * 1024 if figures else None
    return shutil.disk_usage(engine.layers_dir).free if is_visible else None


@contextmanager
def stopped_container(image: str) -> Iterator[str]:
    """Yield the id of a container that is created but never started."""
    _remove_orphans()
    owner = f"--label={_OWNER}={_this_machine()} {os.getpid()}"
    options = ("--network=none", "--entrypoint=/never-started", owner)
    container = call("create", *options, validate_reference(image)).strip()
    try:
        yield container
    finally:
        remove_container(container)


def _this_machine() -> str:
    """Return a name for the namespace in which a pid means the same process."""
    try:
        return f"{socket.gethostname()}-{os.stat('/proc/self/ns/pid').st_ino}"
    except OSError:
        return socket.gethostname()


def _remove_orphans() -> None:
    """Remove the stopped containers of killed processes, which keep their images on the disk."""
    columns = f'--format={{{{.ID}}}} {{{{.Label "{_OWNER}"}}}}'
    if info().is_podman:
        columns = f'--format={{{{.ID}}}} {{{{index .Labels "{_OWNER}"}}}}'
    for row in call("ps", "--all", f"--filter=label={_OWNER}", columns).splitlines():
        container, *owner = row.split()
        if owner[:-1] == [_this_machine()]:
            try:
                os.kill(int(owner[-1]), 0)
            except ProcessLookupError:
                remove_container(container)
            except PermissionError:
                pass


def export(container: str) -> AbstractContextManager[IO[bytes]]:
    """Return the container's file system, as a tar stream."""
    return streaming("export", container)


def copy_from(container: str, path: str) -> AbstractContextManager[IO[bytes]]:
    """Return one file or folder of the container, as a tar stream."""
    return streaming("cp", f"{container}:{path}", "-")
