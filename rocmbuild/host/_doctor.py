"""Examine a machine, and say what to do next."""

from collections.abc import Callable, Iterator, Mapping, Sequence
from contextlib import suppress
from dataclasses import dataclass
from pathlib import Path
from typing import get_args

from rocmbuild import _engine
from rocmbuild._text import format_size
from rocmbuild.catalog import Catalog, load_catalog
from rocmbuild.errors import InputError, RocmbuildError
from rocmbuild.host._access_checks import device_files, engine_problems, permission_problems
from rocmbuild.host._driver_checks import driver_problems
from rocmbuild.host._goals import (
    GoalStep,
    OtherRelease,
    Published,
    Resources,
    cheapest,
    goal_steps,
    other_releases,
)
from rocmbuild.host._gpu_checks import gpu_problems, has_recipes
from rocmbuild.host._gpus import HostGpu, default_targets, detect_gpus
from rocmbuild.host._kernel_limits import limited_builds
from rocmbuild.host._rules import Problem, Severity, host_rules
from rocmbuild.host._setting_checks import setting_problems
from rocmbuild.host._system import cpu_flags, kernel_release, read_pairs
from rocmbuild.plan import Alternative, OtherStack, Plan, Request, alternatives_for, resolve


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
    goals: tuple[GoalStep, ...] = ()
    also_published: tuple[OtherRelease, ...] = ()


RegistryLookup = Callable[[str], tuple[Mapping[str, Published], Sequence[Problem]]]
"""Given --gfx, it returns a registry's releases by framework, and any notes on that registry."""


def run_doctor(
    sysroot: Path,
    catalog: Catalog | None = None,
    ask_registry: RegistryLookup | None = None,
    build_flags: Sequence[str] = (),
) -> DoctorReport:
    catalog = catalog or load_catalog()
    gpus = detect_gpus(sysroot, catalog=catalog)
    detected = default_targets(sysroot, catalog=catalog)
    targets = [target for target in detected if has_recipes(target, catalog)]
    if (default := _default_plan(targets, catalog)) is None:
        # No one build serves all the cards, so advise on the first.
        targets = targets[:1]
        default = _default_plan(targets, catalog)
    gfx, devices = ",".join(targets), device_files(gpus, sysroot)
    found = [*driver_problems(gpus, sysroot), *permission_problems(devices)]
    engine = disk = None
    images: list[str] = []
    try:
        engine = _engine.info()
        disk, images = _engine.free_disk(engine), sorted(_engine.image_sizes("rocmbuild/*"))
        found += engine_problems(engine, devices, sysroot)
        _engine.require_buildkit()
    except RocmbuildError as error:
        command = "rocmbuild setup" if error.id == "no-buildx" else None
        severity: Severity = "harmless" if error.id == "needs-docker" else "fatal"
        found.append(Problem(error.id, severity, error.message, error.remedy, command))
    found += gpu_problems(gpus, sysroot, catalog, limited_builds(targets, default, images, catalog))
    found += setting_problems(gpus, sysroot)
    memory = read_pairs(sysroot / "proc/meminfo").get("MemTotal", 0) * 1024 or None
    flags = cpu_flags(sysroot)
    resources = Resources(
        disk=disk,
        images=images,
        can_build=not (engine and engine.is_podman),
        lacks_avx=bool(flags) and "avx" not in flags,
    )
    goals: tuple[GoalStep, ...] = ()
    published: Mapping[str, Published] = {}
    if gfx:
        published, notes = ask_registry(gfx) if ask_registry else ({}, ())
        found += notes
        goals = goal_steps(gfx, catalog, resources, published, build_flags)
    found += _shortages(memory, resources, goals, engine.layers_dir if engine else "")
    found.sort(key=lambda problem: get_args(Severity).index(problem.severity))
    return DoctorReport(
        gpus=gpus,
        kernel=kernel_release(sysroot),
        docker=engine.version if engine else None,
        engine=("podman" if engine.is_podman else "docker") if engine else None,
        memory=memory,
        disk_free=disk,
        problems=tuple(problem for problem in found if problem.severity != "harmless"),
        notes=tuple(problem for problem in found if problem.severity == "harmless"),
        other_stacks=default.other_stacks if default else (),
        alternatives=alternatives_for(detected),
        goals=goals,
        also_published=other_releases(gfx, goals, resources, published),
        next=_next_command(gpus, found, goals),
    )


def _default_plan(targets: Sequence[str], catalog: Catalog) -> Plan | None:
    with suppress(InputError):
        return resolve(Request(gfx=",".join(targets) or None), catalog).plan
    return None


def _shortages(
    memory: int | None, resources: Resources, goals: Sequence[GoalStep], layers_dir: str
) -> Iterator[Problem]:
    if resources.lacks_avx:
        yield Problem(
            "cpu-lacks-avx",
            "warning",
            "The processor lacks AVX, so the official TensorFlow wheels crash on import.",
            "What rocmbuild compiles does not need it, unless --cpu-level asks for more. "
            "`rocmbuild plan` warns where a build contains a binary that does.",
        )
    needed, remedy = host_rules().memory_gb, "Add swap, and use --jobs 1."
    if memory and memory < needed.ample * 1e9:
        have = f"Builds have {format_size(memory)} of memory"
        if memory < needed.least * 1e9:
            yield Problem("low-memory", "fatal", f"{have}, and need {needed.least:g} GB.", remedy)
        else:
            message = f"{have}; TensorFlow and PyTorch can take {needed.ample:g} GB."
            yield Problem("low-memory", "harmless", message, remedy)
    if resources.disk is None:
        return
    least = host_rules().least_disk_gb
    sizes = [least, *(step.needs.disk_gb for step in goals if step.needs)]
    if too_large := [size for size in sizes if size * 1e9 > resources.disk]:
        severity: Severity = "fatal" if least in too_large else "warning"
        yield Problem(
            "low-disk",
            "harmless" if cheapest(goals) else severity,
            f"{layers_dir} has {format_size(resources.disk)} free, too little for a build of "
            f"{min(too_large)} GB.",
            "`rocmbuild cache` shows and frees what rocmbuild keeps.",
        )


def _next_command(
    gpus: Sequence[HostGpu], problems: Sequence[Problem], goals: Sequence[GoalStep]
) -> str:
    if not goals and all(gpu.gfx or gpu.old_generation for gpu in gpus):
        return "rocmbuild list"
    for problem in problems:
        if problem.severity == "fatal":
            return problem.command or "rocmbuild doctor"
    if (step := cheapest(goals)) and step.command:
        return step.command
    return "rocmbuild cache" if "low-disk" in (item.id for item in problems) else "rocmbuild list"
