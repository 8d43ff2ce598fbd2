"""Calls the library by MIOpen's names, as TensorFlow does."""

from ctypes import byref, c_double, c_float, c_int, c_size_t, c_void_p

import numpy as np
from device import LIBRARY, TOLERANCES, Memory, from_bits, to_bits

TYPES = {"half": 0, "float": 1, "bfloat16": 5}
ONE, ZERO = byref(c_float(1)), byref(c_float(0))
BAD_PARAMETER, NOT_IMPLEMENTED = 3, 6
_GUARD = 64


class Refused(Exception):
    pass


def _converted(argument):
    if isinstance(argument, float):
        return c_double(argument)
    if isinstance(argument, list | tuple):
        return (c_int * len(argument))(*argument)
    return argument.pointer if isinstance(argument, Array) else argument


def call(name, *arguments):
    if status := getattr(LIBRARY, "miopen" + name)(*map(_converted, arguments)):
        raise Refused(status)


def create(kind, *arguments):
    made = c_void_p()
    call("Create" + kind, byref(made), *arguments)
    return made


def size(name, *arguments, after=()):
    answer = c_size_t(12345)
    call(name, *arguments, byref(answer), *after)
    return answer


def describe(type, shape, strides=None):
    descriptor = create("TensorDescriptor")
    call("SetTensorDescriptor", descriptor, TYPES.get(type, type), len(shape), shape, strides)
    return descriptor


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
        self.descriptor = describe(type, self.shape, [far or strides[0], *strides[1:]])
        length = (pieces - 1) * far + self._block[1]
        self._memory = Memory(length * self._bits.itemsize)
        self.pointer = self._memory.at(_GUARD * self._bits.itemsize)
        block = np.full(self._block, np.iinfo(self._bits).max, self._bits)
        if not isinstance(values, tuple):
            self._elements(block)[...] = to_bits(values, type)
        self._copy(block, self._memory.write)

    def __iter__(self):
        return iter((self.descriptor, self.pointer))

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


def workspace(size):
    return Array((-(-size.value // 4),))


def assert_close(array, expected, type=None, slack=1):
    """Within the type's tolerance of the largest value."""
    limit = slack * TOLERANCES[type or array.type] * np.abs(expected).max()
    np.testing.assert_allclose(array.read(), expected, rtol=0, atol=limit, equal_nan=False)


HANDLE = create("WithStream", None)
