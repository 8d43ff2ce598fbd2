"""Shows without a GPU that the binding makes up for how Debian built the CPU library."""

import ctypes
import json
import sys
import tempfile

import torch

NVIDIA = 2  # DLPack's kDLCUDA


class TensorHead(ctypes.Structure):
    """The start of DLPack's DLManagedTensor."""

    _fields_ = (("data", ctypes.c_void_p), ("device_type", ctypes.c_int32))


def labelled(device_type):
    """A capsule of an empty tensor that claims to be on that kind of device."""
    capsule = torch.to_dlpack(torch.empty(0))
    pointer = ctypes.pythonapi.PyCapsule_GetPointer
    pointer.argtypes = (ctypes.py_object, ctypes.c_char_p)
    pointer.restype = ctypes.POINTER(TensorHead)
    pointer(capsule, b"dltensor").contents.device_type = device_type
    return capsule


# Only a converter that was compiled for ROCm refuses this one outright.
try:
    torch.from_dlpack(labelled(NVIDIA))
    refusal = ""
except (RuntimeError, AssertionError) as error:
    refusal = str(error)
if "Unsupported device_type" not in refusal:
    sys.exit("DLPack takes this PyTorch's GPU for one of NVIDIA's.")

if hasattr(ctypes.CDLL("libtorch_cpu.so"), "LLVMAddSymbol"):
    sys.exit("The CPU library's LLVM would take the place of HIP's.")

with torch.profiler.profile() as profile:
    torch.ones(2, 2).mm(torch.ones(2, 2))
with tempfile.TemporaryDirectory() as folder:
    profile.export_chrome_trace(f"{folder}/trace.json")
    with open(f"{folder}/trace.json") as file:
        trace = json.load(file)
if not torch.profiler.kineto_available() or "aten::mm" not in str(trace["traceEvents"]):
    sys.exit("The profiler's trace lacks the operators.")
