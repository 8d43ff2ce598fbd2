"""The test itself, from loading the framework to the verdict."""

import faulthandler
import glob
import importlib
import json
import os
import traceback
from typing import Any, Callable, List, Optional, Tuple

from . import _arithmetic, _mnist, _training
from ._interface import BaseBackend, NoGpuError, NotInstalledError, WrongResultError

Tell = Callable[..., None]
_AMD_DRIVERS = ("/dev/kfd", "/dev/dxg")


def work(module: str, cpu: bool, folder: Optional[str], pipe: int) -> None:
    faulthandler.enable()
    os.set_inheritable(pipe, False)
    # TF32 keeps ten bits of each factor, which would look like a fault.
    os.environ["NVIDIA_TF32_OVERRIDE"] = "0"

    def tell(**event: Any) -> None:
        os.write(pipe, json.dumps(event).encode() + b"\n")

    try:
        data = _mnist.load(folder)
        tell(step="loading the framework")
        backend = importlib.import_module(f".{module}", __package__).Backend(cpu)
        status, message = examine(backend, data, tell)
    except _mnist.BadDataError as error:
        status, message = "bad-data", str(error)
    except NotInstalledError as error:
        status, message = "absent", str(error)
    except NoGpuError as error:
        status, message = "no-gpu", str(error)
    except Exception as error:
        traceback.print_exc()
        status, message = "failed", _summary(error)
    tell(status=status, message=message, step="shutting down")


def _summary(error: Exception) -> str:
    first_line = str(error).strip().partition("\n")[0]
    return f"{type(error).__name__}: {first_line[:300]}"


def _holds_amd_driver() -> bool:
    return any(os.path.realpath(link) in _AMD_DRIVERS for link in glob.glob("/proc/self/fd/*"))


def examine(backend: BaseBackend, data: _mnist.Data, tell: Tell) -> Tuple[str, str]:
    """Run every check, and return the status with its reason."""
    device = backend.device
    tell(framework=backend.framework, **device._asdict())
    faults: List[str] = []
    for name, check in (*_arithmetic.checks(backend), *_training.checks(backend, data, tell)):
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
            return "failed", f"Checking {name} ({library}) raised {_summary(error)}"
        tell(check={"name": name, "library": library, "ok": ok, "detail": detail})
    if faults:
        where = device.gfx or device.device
        return "failed", f"Wrong results on {where} from {', '.join(faults)}."
    if device.vendor != "amd":
        return "self-test", f"Every check holds on {device.device}, which is not an AMD GPU."
    if not _holds_amd_driver():
        return "failed", "The framework claims an AMD GPU, but never opened its driver."
    return "passed", f"Every check holds on {device.device}."
