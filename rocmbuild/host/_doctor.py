"""Examine a machine, and say what to do next."""

import shutil
from collections.abc import Iterator
from contextlib import suppress
from dataclasses import dataclass
from pathlib import Path
from typing import get_args

from rocmbuild import _engine
from rocmbuild._text import format_size
from rocmbuild.catalog import Catalog, load_catalog
from rocmbuild.errors import InputError, RocmbuildError
from rocmbuild.host._access_checks import device_files, permission_problems, rootless_problems
from rocmbuild.host._driver_checks import driver_problems
from rocmbuild.host._gpu_checks import gpu_problems, has_recipes
from rocmbuild.host._gpus import HostGpu, default_targets, detect_gpus
from rocmbuild.host._kernel_limits import limited_builds
from rocmbuild.host._rules import Amounts, Problem, Severity, host_rules
from rocmbuild.host._system import cpu_flags, kernel_release, read_pairs
from rocmbuild.plan import Alternative, OtherStack, Request, alternatives_for, resolve


@dataclass(frozen=True, kw_only=True)
class DoctorReport:
    """``notes`` are the harmless findings. ``next`` is the command to run next. ``docker`` is the
    version of the ``engine``."""

    schema: int = 1
    gpus: tuple[HostGpu, ...]
    kernel: str | None
    docker: str | None
    memory: int | None
    disk_free: int | None
    problems: tuple[Problem, ...]
    notes: tuple[Problem, ...]
    next: str
    engine: str | None = None
    other_stacks: tuple[OtherStack, ...] = ()
    alternatives: tuple[Alternative, ...] = ()


def run_doctor(sysroot: Path, catalog: Catalog | None = None) -> DoctorReport:
    catalog = catalog or load_catalog()
    gpus = detect_gpus(sysroot, catalog=catalog)
    targets = default_targets(sysroot, catalog=catalog)
    limited = limited_builds(targets, catalog)
    devices = device_files(gpus, sysroot)
    found = [*driver_problems(gpus, sysroot), *permission_problems(devices)]
    found += [*gpu_problems(gpus, sysroot, catalog, limited), *_processor(sysroot)]
    docker = disk = engine_name = None
    try:
        engine = _engine.info()
        docker, disk = engine.version, _free_space(engine.root_dir)
        engine_name = "podman" if engine.is_podman else "docker"
        if engine.rootless and not engine.is_podman:
            found += rootless_problems(devices)
        _engine.require_buildkit()
    except RocmbuildError as error:
        command = "rocmbuild setup" if error.id == "no-buildx" else None
        severity: Severity = "harmless" if error.id == "needs-docker" else "fatal"
        found.append(Problem(error.id, severity, error.message, error.remedy, command))
    memory = read_pairs(sysroot / "proc/meminfo").get("MemTotal", 0) * 1024 or None
    found += _shortage("memory", memory, host_rules().memory_gb, "Add swap, and use --jobs 1.")
    found += _shortage("disk", disk, host_rules().disk_gb, "`rocmbuild cache` can free some.")
    found.sort(key=lambda problem: get_args(Severity).index(problem.severity))
    return DoctorReport(
        other_stacks=_other_stacks(targets, catalog),
        alternatives=alternatives_for(targets),
        gpus=gpus,
        kernel=kernel_release(sysroot),
        docker=docker,
        engine=engine_name,
        memory=memory,
        disk_free=disk,
        problems=tuple(problem for problem in found if problem.severity != "harmless"),
        notes=tuple(problem for problem in found if problem.severity == "harmless"),
        next=_next_command(targets, found, catalog) if gpus else "rocmbuild list",
    )


def _other_stacks(targets: tuple[str, ...], catalog: Catalog) -> tuple[OtherStack, ...]:
    with suppress(InputError):
        return resolve(Request(gfx=",".join(targets)), catalog).plan.other_stacks
    return ()


def _processor(sysroot: Path) -> Iterator[Problem]:
    if (flags := cpu_flags(sysroot)) and "avx" not in flags:
        yield Problem(
            "cpu-lacks-avx",
            "warning",
            "The processor lacks AVX, so the official TensorFlow wheels crash on import.",
            "Use rocmbuild's builds, which do not need it unless --cpu-level asks for more.",
        )


def _free_space(folder: str) -> int | None:
    try:
        return shutil.disk_usage(folder).free
    except OSError:
        return None  # The engine is on another machine.


def _shortage(what: str, size: int | None, needed: Amounts, remedy: str) -> Iterator[Problem]:
    if size is None or size >= needed.ample * 1e9:
        return
    have = f"Builds have {format_size(size)} of {what}"
    if size < needed.least * 1e9:
        yield Problem(f"low-{what}", "fatal", f"{have}, and need {needed.least:g} GB.", remedy)
    else:
        message = f"{have}; TensorFlow and PyTorch can take {needed.ample:g} GB."
        yield Problem(f"low-{what}", "harmless", message, remedy)


def _next_command(found: tuple[str, ...], problems: list[Problem], catalog: Catalog) -> str:
    targets = [target for target in found if has_recipes(target, catalog)]
    for problem in problems:
        if problem.severity == "fatal":
            return problem.command or "rocmbuild doctor"
    verb = "pull" if any(problem.id == "needs-docker" for problem in problems) else "build"
    return f"rocmbuild {verb} --gfx {','.join(targets)}" if targets else "rocmbuild doctor"
