"""Loads the library that KERNELS_LIBRARY names, and moves numbers to the GPU and back."""

import ctypes
import os
from ctypes import byref, c_size_t, c_void_p

import numpy as np

LIBRARY = ctypes.CDLL(os.environ["KERNELS_LIBRARY"])
RUNTIME = "hip" if hasattr(LIBRARY, "hipMalloc") else "cuda"
# A few units of the last place.
TOLERANCES = {"half": 2e-3, "float": 1e-5, "bfloat16": 1.6e-2}
SWEEP = int(os.environ.get("KERNELS_SWEEP", "24"))


def runtime(name, *arguments):
    assert getattr(LIBRARY, RUNTIME + name)(*arguments) == 0, name


def to_bits(values, type):
    if type == "half":
        return np.asarray(values, np.float16).view(np.uint16)
    bits = np.asarray(values, np.float32).view(np.uint32)
    if type == "float":
        return bits
    fraction, exponent = np.frexp(np.asarray(values, np.float64))
    nearest = np.ldexp(np.round(fraction * 256) / 256, exponent).astype(np.float32)
    return (nearest.view(np.uint32) >> 16).astype(np.uint16)


def from_bits(bits, type):
    if type == "half":
        return bits.view(np.float16).astype(np.float64)
    wide = bits.astype(np.uint32) << (16 if type == "bfloat16" else 0)
    return wide.view(np.float32).astype(np.float64)


def rounded(values, type):
    return from_bits(to_bits(values, type), type)


class Memory:
    """Holds bytes on the GPU."""

    def __init__(self, size):
        self.pointer = c_void_p()
        runtime("Malloc", byref(self.pointer), c_size_t(max(size, 1)))

    def __del__(self):
        runtime("Free", self.pointer)

    @classmethod
    def of(cls, array):
        made = cls(array.nbytes)
        made.write(array)
        return made

    def at(self, offset):
        return c_void_p(self.pointer.value + int(offset))

    def write(self, array, offset=0):
        runtime("Memcpy", self.at(offset), c_void_p(array.ctypes.data), c_size_t(array.nbytes), 1)

    def read_into(self, array, offset=0):
        runtime("Memcpy", c_void_p(array.ctypes.data), self.at(offset), c_size_t(array.nbytes), 2)
        return array
