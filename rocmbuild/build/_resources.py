"""Memory, cores and disk: how many jobs fit, and whether the build does."""

import os
import re
import shutil
import socket
from collections.abc import Iterator
from dataclasses import dataclass
from pathlib import Path

from rocmbuild import _engine
from rocmbuild._text import size_in_words
from rocmbuild.errors import MachineError

_GB = 1e9


@dataclass(frozen=True)
class Capacity:
    cpus: int
    memory: int

    def jobs(self, memory_per_job_gb: float) -> int:
        return max(1, min(self.cpus, int(self.memory / (memory_per_job_gb * _GB))))


def is_local(engine: _engine.EngineInfo) -> bool:
    return engine.name == socket.gethostname()


def capacity(engine: _engine.EngineInfo, root: Path = Path("/")) -> Capacity:
    """The least of what the engine has, and of what is free here if the engine is here too."""
    cpus, memory = [engine.cpus], [engine.memory]
    if is_local(engine):
        available = re.search(r"MemAvailable: +(\d+)", _read(root / "proc/meminfo"))
        memory += [int(available[1]) * 1024] if available else []
        for group in _control_groups(root):
            memory += _free_memory(group)
            cpus += _cpu_quota(group)
    return Capacity(min(cpus), min(memory))


def _read(path: Path) -> str:
    try:
        return path.read_text().strip()
    except OSError:
        return ""


def _control_groups(root: Path) -> Iterator[Path]:
    """This process's groups and their parents, in either version of cgroups."""
    for line in _read(root / "proc/self/cgroup").splitlines():
        _, controllers, name = line.split(":", 2)
        own = Path(name.lstrip("/"))
        for group in (own, *own.parents):
            yield root / "sys/fs/cgroup" / controllers / group


def _free_memory(group: Path) -> Iterator[int]:
    for limit, usage, cache in (
        ("memory.max", "memory.current", "inactive_file"),
        ("memory.limit_in_bytes", "memory.usage_in_bytes", "total_inactive_file"),
    ):
        if (most := _read(group / limit)).isdigit():
            cached = re.search(rf"^{cache} (\d+)", _read(group / "memory.stat"), re.MULTILINE)
            yield int(most) - int(_read(group / usage) or 0) + (int(cached[1]) if cached else 0)


def _cpu_quota(group: Path) -> Iterator[int]:
    old = f"{_read(group / 'cpu.cfs_quota_us')} {_read(group / 'cpu.cfs_period_us')}"
    for text in (_read(group / "cpu.max"), old):
        if quota := re.fullmatch(r"(\d+) (\d+)", text):
            yield -(-int(quota[1]) // int(quota[2]))


def require_disk(engine: _engine.EngineInfo, base_image: str, out: Path, need_gb: float) -> None:
    free: int | None
    if is_local(engine) and os.path.isdir(engine.root_dir):
        free = shutil.disk_usage(engine.root_dir).free
    else:
        asked = _engine.attempt(
            "run", "--rm", "--network=none", "--entrypoint=df", base_image, "-Pk", "/"
        )
        figures = re.search(r"\d+ +\d+ +(\d+) +\d+%", asked.stdout)
        free = int(figures[1]) * 1024 if figures else None
    for place, has, needs in (
        (f"Docker's disk ({engine.root_dir})", free, need_gb * _GB),
        (str(out), shutil.disk_usage(out).free, min(need_gb, 1) * _GB),
    ):
        if has is not None and has < needs:
            raise MachineError(
                "no-disk",
                f"{place} has {size_in_words(has)} free, and this build needs about "
                f"{size_in_words(needs)}.",
                "Free some space (see `rocmbuild cache`), or lower the bar with `--min-disk GB`.",
            )
