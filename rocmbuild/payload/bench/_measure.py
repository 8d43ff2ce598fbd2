"""Check each piece of work against the CPU, and only then time it or have it counted."""

import importlib
import os
import time
from typing import Any, Dict, List, Tuple

from ..smoke import _driver
from ..smoke._interface import Tell, WrongResultError
from ._counters import count_one_run
from ._jobs import FULL, SMALL, Cnn, Job, Product
from ._work import Work

SECONDS_ON_A_GPU, SECONDS_ON_A_CPU = 2, 0.1


def runs_per_second(work: Work, seconds: float) -> float:
    """Return the rate of the first series of runs that is long enough."""
    count = 1
    while True:
        start = time.perf_counter()
        for _ in range(count):
            work.run()
        work.wait()
        elapsed = time.perf_counter() - start
        if elapsed >= seconds:
            return count / elapsed
        count *= 2


def timed(job: Job, cpu: bool) -> float:
    """Return the job's speed, in its unit."""
    sizes = SMALL if cpu else FULL
    work, check_again = job.checked(sizes)
    rate = runs_per_second(work, SECONDS_ON_A_CPU if cpu else SECONDS_ON_A_GPU)
    check_again()
    return rate * job.amount(sizes)


def counted(job: Job) -> float:
    """Return the work of one run, which rocmbuild divides by the least time that it can take."""
    job.checked(SMALL)
    count_one_run(job.unchecked(FULL), job.name)
    return job.amount(FULL)


def measure(name: str, cpu: bool, tell: Tell) -> Tuple[str, str]:
    """Return the status with its reason."""
    os.environ["NVIDIA_TF32_OVERRIDE"] = "0"
    tell(step="loading the framework")
    backend = importlib.import_module(f"..smoke._backend_{name}", __package__).Backend(cpu)
    framework = importlib.import_module(f"._{name}", __package__)
    tell(framework=backend.framework, **backend.device._asdict())
    jobs: List[Job] = [Product(framework, backend, "single")]
    if backend.has_half:
        jobs += [Product(framework, backend, "half", transposed) for transposed in (False, True)]
    jobs.append(Cnn(framework, backend))
    measured: List[Dict[str, Any]] = []
    wrong = []
    for job in jobs:
        tell(step=f"measuring the {job.name}")
        try:
            value = counted(job) if _driver.emulated_target() and not cpu else timed(job, cpu)
        except WrongResultError as error:
            ok, detail = False, str(error)
            wrong.append(job.name)
        else:
            ok, detail = True, "agrees with the CPU"
            facts = {"name": job.name, "unit": job.unit, "precision": job.precision}
            measured.append({**facts, "value": value})
        check = {"name": job.name, "library": backend.framework, "ok": ok, "detail": detail}
        tell(check=check, measurements=measured)
    if wrong:
        return "failed", f"Wrong results, which have no speed: {', '.join(wrong)}."
    return _driver.verdict("Every result is right", backend.device)
