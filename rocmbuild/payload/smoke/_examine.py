"""The checks of a framework that has a backend, from loading it to the verdict."""

import importlib
import os
import traceback
from typing import List, Optional, Tuple

from . import _arithmetic, _driver, _mnist, _precision, _training
from ._interface import BaseBackend, Checks, Tell, WrongResultError, summary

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
    """What the others rest on comes first, so that its fault is not laid at their door."""
    return [
        *backend.basic_checks(),
        *_arithmetic.checks(backend, tell),
        *_precision.checks(backend, tell),
        *_training.checks(backend, data, tell),
    ]


def examine(backend: BaseBackend, data: _mnist.Data, tell: Tell) -> Tuple[str, str]:
    """Run every check, and return the status with its reason."""
    device = backend.device
    tell(framework=backend.framework, **device._asdict())
    faults: List[str] = []
    raised = ""
    basic = dict(backend.basic_checks())
    for name, check in all_checks(backend, data, tell):
        library = backend.framework
        if device.vendor == "amd":
            library = backend.rocm_libraries.get(name, library)
        tell(step=f"checking {name} ({library})")
        try:
            ok, detail = True, check()
        except WrongResultError as error:
            ok, detail = False, str(error)
            faults.append(f"{name} ({library})")
        except Exception as error:
            # After an error the runtime fails every later call, which would blame the innocent.
            traceback.print_exc()
            raised = f"Checking {name} ({library}) raised {summary(error)}"
            break
        tell(check={"name": name, "library": library, "ok": ok, "detail": detail})
        if not ok and name in basic:
            break
    if faults:
        where = device.gfx or device.device
        return "failed", f"Wrong results on {where} from {', '.join(faults)}. {raised}".rstrip()
    if raised:
        return "failed", raised
    return _driver.verdict("Every check holds", device)
