"""Measure memory, cores and disk, to choose the number of jobs and refuse what cannot fit."""

import json
import re
import shutil
from collections.abc import Iterable, Iterator
from dataclasses import dataclass
from pathlib import Path

from rocmbuild import _engine
from rocmbuild._text import format_size, parse_size
from rocmbuild.build._job import Job
from rocmbuild.errors import MachineError
from rocmbuild.host import read, read_pairs

_GB = 1e9


@dataclass(frozen=True)
class Capacity:
    cpus: int
    memory: int

    def jobs(self, memory_per_job_gb: float) -> int:
        return max(1, min(self.cpus, int(self.memory / (memory_per_job_gb * _GB))))


def capacity(engine: _engine.EngineInfo, root: Path = Path("/")) -> Capacity:
    """Return the least of what the engine has, and of what is free here if the engine is here
    too."""
    cpus, memory = [engine.cpus], [engine.memory]
    if engine.is_local:
        available = read_pairs(root / "proc/meminfo").get("MemAvailable")
        memory += [] if available is None else [available * 1024]
        for group in _control_groups(root):
            memory += _free_memory(group)
            cpus += _cpu_quota(group)
    return Capacity(min(cpus), min(memory))


def _control_groups(root: Path) -> Iterator[Path]:
    """Yield this process's groups and their parents, in either version of cgroups."""
    for line in read(root / "proc/self/cgroup").splitlines():
        _, controllers, name = line.split(":", 2)
        own = Path(name.lstrip("/"))
        for group in (own, *own.parents):
            yield root / "sys/fs/cgroup" / controllers / group


def _free_memory(group: Path) -> Iterator[int]:
    for limit, usage, cache in (
        ("memory.max", "memory.current", "inactive_file"),
        ("memory.limit_in_bytes", "memory.usage_in_bytes", "total_inactive_file"),
    ):
        if (most := read(group / limit)).isdigit():
            cached = read_pairs(group / "memory.stat").get(cache, 0)
            yield int(most) - int(read(group / usage) or 0) + cached


def _cpu_quota(group: Path) -> Iterator[int]:
    old = f"{read(group / 'cpu.cfs_quota_us')} {read(group / 'cpu.cfs_period_us')}"
    for text in (read(group / "cpu.max"), old):
        if quota := re.fullmatch(r"(\d+) (\d+)", text):
            yield -(-int(quota[1]) // int(quota[2]))


def require_disk(engine: _engine.EngineInfo, free: int | None, out: Path, need_gb: float) -> None:
    for place, has, needs in (
        (f"Docker's disk ({engine.layers_dir})", free, need_gb * _GB),
        (str(out), shutil.disk_usage(out).free, min(need_gb, 1) * _GB),
    ):
        if has is not None and has < needs:
            raise MachineError(
                "no-disk",
                f"{place} has {format_size(has)} free, and this build needs about "
                f"{format_size(needs)}.",
                "Free some space (see `rocmbuild cache`), or require less with `--min-disk GB`.",
            )


def warn_of_eviction(job: Job, free: int | None) -> None:
    builder, need = job.options.builder, job.resolution.disk_gb
    rules = _engine.inspect_builder(builder).rules
    if not rules and job.engine.is_local and not builder:
        rules = configured_rules(read(Path("/etc/docker/daemon.json")))
    room = None if builder else free
    limit = collection_limit(rules, room)
    # The cache gives way to new layers. Measuring it is slow, so that waits until it matters.
    if limit is not None and limit < need * _GB and room and any(rule.least_free for rule in rules):
        limit = collection_limit(rules, room + sum(entry.size for entry in _engine.cache_entries()))
    if limit is not None and limit < need * _GB:
        job.reporter.note(
            f"warning: BuildKit keeps only {format_size(limit)} of cache and this build makes "
            f"about {need} GB, so work may be repeated. Free some disk, or raise "
            "builder.gc.defaultReservedSpace (defaultKeepStorage before Docker 28) in daemon.json."
        )


def collection_limit(rules: Iterable[_engine.GcRule], room: int | None) -> int | None:
    """Return the size beyond which garbage collection evicts even recent caches. ``room`` is the
    disk that is free or holds the cache."""
    limits = []
    for rule in rules:
        bounds = [rule.most] if rule.most else []
        if rule.least_free and room is not None:
            bounds.append(room - rule.least_free)
        if bounds or not rule.least_free:
            limits.append(max(rule.reserved, min(bounds, default=0)))
    return min(limits, default=None)


def configured_rules(daemon_settings: str) -> tuple[_engine.GcRule, ...]:
    """Return the rules of daemon.json, since engines before 23 do not report theirs."""
    try:
        collection = json.loads(daemon_settings)["builder"]["gc"]
        kept = parse_size(collection["defaultKeepStorage"])
        return (_engine.GcRule(reserved=kept),) if collection["enabled"] else ()
    except (ValueError, KeyError, TypeError):
        return ()
