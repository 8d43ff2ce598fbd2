"""Tells the runner in the image what to do."""

import os
import re
from collections.abc import Sequence

from rocmbuild.catalog import CaseFile
from rocmbuild.container._device import Device
from rocmbuild.container._full import _online
from rocmbuild.container._full._folder import RunFolder
from rocmbuild.container._full._suite import Suite
from rocmbuild.container._watch import SmokeOptions

ROOT = "/run/rocmbuild-full"
_MOST_JOBS_ON_A_CARD = 4
_MEMORY_OF_A_JOB = 2 << 30


def job_of(
    suite: Suite, device: Device, options: SmokeOptions, folder: RunFolder
) -> dict[str, object]:
    """Return the runner's job, after downloading what its files need."""
    assert options.full is not None
    full, check, gfx = options.full, suite.check, device.emulated_gfx

    def describe(name: str, file: CaseFile) -> dict[str, object]:
        source = suite.source(file.source) if file.source else None
        skip, path, env = "", [], {}
        if file.online and not full.online:
            skip = f"It needs --online: {file.online}"
        elif file.source and not source:
            skip = f"The recipe has no pinned source {file.source} for this image."
        elif file.online:
            options.progress(f"Downloading for {name}")
            if file.requirements:
                wheels = _online.install(file.requirements, suite.facts.python, folder.cache)
                path.append(f"{ROOT}/cache/{wheels}")
            if source:
                env["ROCMBUILD_FULL_SOURCE"] = f"{ROOT}/cache/{_online.fetch(source, folder.cache)}"
        timeout = options.timeout or file.timeout or check.timeout
        return {"name": name, "skip": skip, "path": path, "env": env, "timeout": timeout}

    files = suite.files()
    return {
        "files": [describe(name, files[name]) for name in files if _may_match(name, full.only)],
        "only": full.only,
        "jobs": full.jobs or _default_jobs(device),
        "inventory": gfx and {"gfx": gfx, "kernels": check.kernels, "routines": check.routines},
    }


def _may_match(file: str, globs: Sequence[str]) -> bool:
    """Tell from the starts of the globs whether the file must be imported."""
    starts = (re.split(r"[*?]", glob)[0] for glob in globs or ["*"])
    return any(start.startswith(f"{file}::") or f"{file}::".startswith(start) for start in starts)


def _default_jobs(device: Device) -> int:
    memory = os.sysconf("SC_PHYS_PAGES") * os.sysconf("SC_PAGE_SIZE")
    jobs = max(min(len(os.sched_getaffinity(0)), memory // _MEMORY_OF_A_JOB), 1)
    return jobs if device.emulated_gfx else min(jobs, _MOST_JOBS_ON_A_CARD)
