"""Run a framework's own smoke test: a program that exits with 0 if all is well, and 3 without a
GPU."""

import contextlib
import ctypes
import subprocess
import sys
from typing import List, Tuple

from . import _compiler, _driver
from ._interface import Device, NoGpuError, Tell
from ._runner import Runner

_HIP_NAMES = (
    "libamdhip64.so",
    *(f"libamdhip64.so.{major}" for major in range(7, 2, -1)),
    "libhip_hcc.so",
)
_NO_GPU = 3
_LONGEST_DETAIL = 300


def _hip() -> ctypes.CDLL:
    for name in _HIP_NAMES:
        with contextlib.suppress(OSError):
            return ctypes.CDLL(name)
    raise OSError("HIP's library, libamdhip64.so, cannot be loaded.")


def _first_gpu() -> Device:
    hip, count = _hip(), ctypes.c_int()
    if hip.hipGetDeviceCount(ctypes.byref(count)) or not count.value:
        raise NoGpuError("HIP finds no GPU.")
    name, pci = ctypes.create_string_buffer(256), ctypes.create_string_buffer(32)
    hip.hipDeviceGetName(name, len(name), 0)
    hip.hipDeviceGetPCIBusId(pci, len(pci), 0)
    return Device(
        "amd", name.value.decode(errors="replace"), None, pci.value.decode().lower() or None
    )


def examine(framework: str, words: List[str], tell: Tell) -> Tuple[str, str]:
    """Run the program and the compiler's known cases, and return the status with its reason."""
    tell(framework=framework, step="looking for the GPU")
    device = _first_gpu()
    tell(step=f"running the test of {framework}", **device._asdict())
    last_line = ""
    with subprocess.Popen(words, stdout=subprocess.PIPE, stderr=subprocess.STDOUT) as program:
        for line in program.stdout or ():
            sys.stderr.buffer.write(line)
            sys.stderr.buffer.flush()
            last_line = line.decode(errors="replace").strip()[:_LONGEST_DETAIL] or last_line
            tell()
    code = program.returncode
    if code == _NO_GPU:
        raise NoGpuError(last_line or f"{framework} finds no GPU.")
    tell(check={"name": "own test", "library": framework, "ok": not code, "detail": last_line})
    if code:
        ending = f"was ended by signal {-code}" if code < 0 else f"stopped with exit code {code}"
        return "failed", f"The test of {framework} {ending}: {last_line or 'it printed nothing'}"
    # The same compiler built the program, whose own test need not reach its faults.
    runner = Runner(device, tell)
    _compiler.run_known_cases(runner)
    if runner.failure():
        return "failed", runner.failure()
    return _driver.good_verdict(f"The test of {framework} holds", device)
