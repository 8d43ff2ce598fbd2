"""Find what is behind the GPU that this process sees: AMD's driver, or the software GPU."""

import contextlib
import ctypes
import glob
import os
import stat
from typing import Optional, Tuple

from ._interface import Device

_AMD_DRIVERS = ("/dev/kfd", "/dev/dxg")


def emulated_target() -> Optional[str]:
    """Return the target that the software GPU emulates, if it is loaded into this process."""
    ask = getattr(ctypes.CDLL(None), "rocmbuild_gpu_target", None)
    if ask is None:
        return None
    ask.restype = ctypes.c_char_p
    return (ask() or b"").decode() or None


def emulated_launches() -> int:
    if not emulated_target():
        return 0
    ask = ctypes.CDLL(None).rocmbuild_gpu_dispatches
    ask.restype = ctypes.c_uint64
    return int(ask())


def holds_amd_driver() -> bool:
    """Tell whether the driver's device is open. A plain file of its name does not count."""
    for link in glob.glob("/proc/self/fd/*"):
        with contextlib.suppress(OSError):
            if os.readlink(link) in _AMD_DRIVERS and stat.S_ISCHR(os.stat(link).st_mode):
                return True
    return False


def verdict(what: str, device: Device, own_launches: int = 0) -> Tuple[str, str]:
    """Return the status of a framework's run in this process in which nothing went wrong.

    ``own_launches`` counts the kernels that the test ran without the framework.
    """
    if device.vendor != "amd":
        return "self-test", f"{what} on {device.device}, which is not an AMD GPU."
    if emulated_target() and emulated_launches() <= own_launches:
        return "failed", "The framework claims an AMD GPU, but ran no kernel on it."
    return good_verdict(what, device)


def good_verdict(what: str, device: Device) -> Tuple[str, str]:
    """Return the status of a run on an AMD device in which nothing went wrong, and its reason."""
    target = emulated_target()
    if target:
        return "emulated", f"{what} on the software GPU, as {target}. No card was tested."
    if not holds_amd_driver():
        return "failed", "The framework claims an AMD GPU, but never opened its driver."
    return "passed", f"{what} on {device.device}."
