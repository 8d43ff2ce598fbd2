"""Loads the library that KERNELS_LIBRARY names, and moves numbers to the GPU and back."""

import ctypes
import os
from ctypes import byref, c_int, c_size_t, c_void_p

import numpy as np

LIBRARY = ctypes.CDLL(os.environ["KERNELS_LIBRARY"])
RUNTIME = "hip" if hasattr(LIBRARY, "hipMalloc") else "cuda"
# A few units of the last place.
TOLERANCES = {"half": 2e-3, "float": 1e-5, "bfloat16": 1.6e-2}
_GUARD = 64
SWEEP = int(os.environ.get("KERNELS_SWEEP", "24"))


def runtime(name, *arguments):
    assert getattr(LIBRARY, RUNTIME + name)(*arguments) == 0, name


def compute_units():
    """Count them as the library does: with waves of 32, HIP reports pairs of them."""
    processors, wave_size = c_int(), c_int()
    numbers = {"hip": (63, 87), "cuda": (16, 10)}[RUNTIME]
    for value, number in zip((processors, wave_size), numbers, strict=True):
        runtime("DeviceGetAttribute", byref(value), number, 0)
    return processors.value * (2 if wave_size.value == 32 else 1)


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


class Array:
    """An array on the GPU, with NaNs around it that must stay. Given a shape, it starts as NaNs.

    The layout is "first" or "last" for the channels, or "gaps", which leaves a NaN after each
    channel. With `far`, the items of the first dimension lie that many elements apart.
    """

    def __init__(self, values, type="float", layout="first", far=0):
        self.shape = values if isinstance(values, tuple) else values.shape
        self.type = type
        self._bits = np.dtype(np.uint32 if type == "float" else np.uint16)
        order = list(range(len(self.shape)))
        if layout == "last":
            order.append(order.pop(1))
        strides, step = [0] * len(order), 1
        for axis in reversed(order):
            step += layout == "gaps" and axis == 1
            strides[axis] = step
            step *= self.shape[axis]
        pieces = self.shape[0] if far else 1
        self._block = (pieces, step // pieces + 2 * _GUARD)
        self._far = far
        self._host_strides = [self._block[1] if far else strides[0], *strides[1:]]
        self.strides = [far or strides[0], *strides[1:]]
        length = (pieces - 1) * far + self._block[1]
        self._memory = Memory(length * self._bits.itemsize)
        self.pointer = self._memory.at(_GUARD * self._bits.itemsize)
        block = np.full(self._block, np.iinfo(self._bits).max, self._bits)
        if not isinstance(values, tuple):
            self._elements(block)[...] = to_bits(values, type)
        self._copy(block, self._memory.write)

    def _elements(self, block):
        strides = [stride * self._bits.itemsize for stride in self._host_strides]
        return np.lib.stride_tricks.as_strided(block.ravel()[_GUARD:], self.shape, strides)

    def _copy(self, block, copy):
        for number, piece in enumerate(block):
            copy(piece, number * self._far * self._bits.itemsize)

    def read(self):
        block = np.empty(self._block, self._bits)
        self._copy(block, self._memory.read_into)
        bits = self._elements(block).copy()
        self._elements(block)[...] = np.iinfo(self._bits).max
        assert (block == np.iinfo(self._bits).max).all(), "a store went astray"
        with np.errstate(invalid="ignore"):
            return from_bits(bits, self.type)
