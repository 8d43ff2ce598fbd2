"""Prepares the process for TensorFlow's libraries. rocmbuild put this package in the wheel."""

import ctypes
import os
from pathlib import Path

_HERE = Path(__file__).resolve().parent

# The host code offers these for the GPU, but cannot pass the type to MIOpen.
_ON_THE_CPU = {
    "double": [
        *("Conv", "Conv2D", "Conv2DBackpropFilter", "Conv2DBackpropInput"),
        *("Conv3D", "Conv3DBackpropFilter", "Conv3DBackpropFilterV2"),
        *("Conv3DBackpropInput", "Conv3DBackpropInputV2"),
    ],
}

# The libraries read this in place of ROCM_PATH. Below it is the compiler for XLA's kernels.
os.environ["TF_ROCDIR"] = str(_HERE)

try:
    # Loaded later, Debian's LLVM would bind to the symbols of TensorFlow's, and crash.
    ctypes.CDLL("libamd_comgr.so.2")
    ctypes.CDLL(str(_HERE.parent / "libamdhip64.so.6"))
except OSError as error:
    raise ImportError(
        f"TensorFlow needs Debian 13's ROCm, with the packages that its INSTALL.txt names: {error}"
    ) from None


def place_operations() -> None:
    """Call this once TensorFlow's kernels are registered."""
    keep_off_gpu = ctypes.CDLL(str(_HERE.parent / "libplacement.so")).keep_off_gpu
    keep_off_gpu.restype = ctypes.c_bool
    for type_name, operations in _ON_THE_CPU.items():
        for operation in operations:
            if not keep_off_gpu(operation.encode(), type_name.encode()):
                raise ImportError(f"TensorFlow has no {operation} for {type_name} on the GPU.")
