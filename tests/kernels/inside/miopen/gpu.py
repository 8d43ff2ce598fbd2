"""Calls the library by MIOpen's names, as TensorFlow does."""

from ctypes import byref, c_double, c_float, c_int, c_size_t, c_void_p

import device
import numpy as np
from device import LIBRARY, TOLERANCES

TYPES = {"half": 0, "float": 1, "bfloat16": 5}
ONE, ZERO = byref(c_float(1)), byref(c_float(0))
BAD_PARAMETER, NOT_IMPLEMENTED = 3, 6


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


class Array(device.Array):
    """An array with its descriptor."""

    def __init__(self, *arguments, **options):
        super().__init__(*arguments, **options)
        self.descriptor = describe(self.type, self.shape, self.strides)

    def __iter__(self):
        return iter((self.descriptor, self.pointer))


def workspace(size):
    return Array((-(-size.value // 4),))


def assert_close(array, expected, type=None, slack=1):
    """Within the type's tolerance of the largest value."""
    limit = slack * TOLERANCES[type or array.type] * np.abs(expected).max()
    np.testing.assert_allclose(array.read(), expected, rtol=0, atol=limit, equal_nan=False)


HANDLE = create("WithStream", None)
