"""Stands in for CuPy on a GPU, with NumPy. $STANDIN holds words that say how it behaves."""

import ctypes
import os
import sys
import time
from types import SimpleNamespace

import numpy

WORDS = os.environ.get("STANDIN", "").split()
__version__ = "0+standin"
asnumpy = numpy.asarray


def __getattr__(name):
    return getattr(numpy, name)


def get_default_memory_pool():
    return SimpleNamespace(free_all_blocks=lambda: None)


def matmul(a, b):
    if "no-binary" in WORDS:
        print("hip_code_object.cpp: hipErrorNoBinaryForGpu", file=sys.stderr, flush=True)
        os.abort()
    for word in WORDS:
        if word.startswith("stop-"):
            ctypes.CDLL(None).stop(word[5:].encode())
    if "race" in WORDS and os.environ.get("ROCMBUILD_EMULATE_RACES") == "1":
        ctypes.CDLL(None).stop(b"failed")
    if "quit" in WORDS:
        os._exit(0)
    if "hang" in WORDS:
        time.sleep(60)
    if "leak" in WORDS:
        print(os.environ, file=sys.stderr, end="")
        raise RuntimeError(os.environ["LEAK"])
    if "raise" in WORDS:
        raise RuntimeError("HIPBLAS_STATUS_INTERNAL_ERROR\nand more")
    return numpy.matmul(a, b) * (1.01 if "high" in WORDS else 1)


def dot(a, b, out):
    # One product stands for all, so that a card's sizes take seconds.
    if not out.any():
        out[:] = numpy.matmul(a, b, dtype="f4") * (1.01 if "high" in WORDS else 1)
    time.sleep(0.7)


def _count():
    if "none" in WORDS:
        raise OSError("hipErrorNoDevice: no ROCm-capable device is detected")
    if os.path.exists("/dev/kfd"):
        os.open("/dev/kfd", os.O_RDWR)
    print("A library's chatter on standard output")
    print("saw", *(os.environ.get(name) for name in SEEN), file=sys.stderr)
    return 1


SEEN = ("ROCR_VISIBLE_DEVICES", "HSA_OVERRIDE_GFX_VERSION")
cuda = SimpleNamespace(
    Device=lambda: SimpleNamespace(synchronize=lambda: None),
    runtime=SimpleNamespace(
        is_hip="nvidia" not in WORDS,
        CUDARuntimeError=OSError,
        getDeviceCount=_count,
        getDeviceProperties=lambda index: {"name": b"a stand-in"},
        deviceGetPCIBusId=lambda index: "0000:03:00.0",
    ),
)
