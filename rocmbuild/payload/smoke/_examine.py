"""Run the checks of a framework that has a backend, from loading it to the verdict."""

import importlib
import os
from typing import Optional, Tuple

from . import (
    _arithmetic,
    _compiler,
    _driver,
    _memory,
    _mnist,
    _precision,
    _solving,
    _sorting,
    _training,
)
from ._interface import BaseBackend, Checks, Tell
from ._runner import Runner

NO_KERNELS = "The profiler records no GPU kernels. Every other check holds."


def load_and_examine(
    module: str, cpu: bool, folder: Optional[str], profiler: bool, tell: Tell
) -> Tuple[str, str]:
    # TF32 keeps ten bits of each factor, which would look like a fault.
    os.environ["NVIDIA_TF32_OVERRIDE"] = "0"
    try:
        data = _mnist.load(folder)
    except _mnist.BadDataError as error:
        return "bad-data", str(error)
    tell(step="loading the framework")
    backend = importlib.import_module(f".{module}", __package__).Backend(cpu)
    if profiler and backend.profile is None:
        return "bad-option", f"{backend.framework} has no profiler of its own that records kernels."
    status, message = examine(backend, data, tell)
    if not profiler or status == "failed":
        return status, message
    tell(step="checking the profiler")
    kernels = backend.profile()
    detail = f"it recorded {kernels[0][:80]}" if kernels else "it recorded no GPU kernel"
    ok = bool(kernels)
    tell(check={"name": "profiler", "library": backend.framework, "ok": ok, "detail": detail})
    return (status, message) if ok else ("failed", NO_KERNELS)


def all_checks(backend: BaseBackend, data: _mnist.Data, tell: Tell) -> Checks:
    """Return the checks of the framework's operators, with those that the others rest on first."""
    return [
        *_arithmetic.checks(backend, tell),
        *_precision.checks(backend, tell),
        *_memory.checks(backend, tell),
        *_sorting.checks(backend),
        *_solving.checks(backend, tell),
        *_training.checks(backend, data, tell),
    ]


def examine(backend: BaseBackend, data: _mnist.Data, tell: Tell) -> Tuple[str, str]:
    """Run every check, and return the status with its reason."""
    device = backend.device
    tell(framework=backend.framework, **device._asdict())
    runner = Runner(device, tell)
    libraries = backend.rocm_libraries if device.vendor == "amd" else {}
    for name, check in backend.basic_checks():
        runner.run(name, libraries.get(name, backend.framework), check)
        if runner.failure():
            return "failed", runner.failure()
    # Before the operators, which a faulty compiler may make crash.
    launches = _driver.emulated_launches()
    if device.vendor == "amd":
        _compiler.run_known_cases(runner)
    own_launches = _driver.emulated_launches() - launches
    for name, check in all_checks(backend, data, tell):
        runner.run(name, libraries.get(name, backend.framework), check)
    if runner.failure():
        return "failed", runner.failure()
    held = "Every check that ran holds" if runner.has_skipped else "Every check holds"
    return _driver.verdict(held, device, own_launches)
