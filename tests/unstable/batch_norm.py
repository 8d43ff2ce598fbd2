"""Runs in the image: MIOpen's training batch norm, both ways, under the smoke test's check."""

import ctypes
import sys
from ctypes import byref, c_double, c_float, c_size_t, c_void_p

import numpy

sys.path.insert(0, "/opt/rocmbuild")
from rocmbuild_smoke import _arithmetic

hip, miopen = ctypes.CDLL("libamdhip64.so.6"), ctypes.CDLL("libMIOpen.so.1")
FLOAT = SPATIAL = TO_DEVICE = 1
TO_HOST = 2


def call(function, *arguments):
    assert function(*arguments) == 0, function.__name__


def made(function, *arguments):
    pointer = c_void_p()
    call(function, byref(pointer), *arguments)
    return pointer


def described(shape):
    descriptor = made(miopen.miopenCreateTensorDescriptor)
    call(miopen.miopenSet4dTensorDescriptor, descriptor, FLOAT, *shape)
    return descriptor


def put(array):
    pointer = made(hip.hipMalloc, c_size_t(array.nbytes))
    call(hip.hipMemcpy, pointer, array.tobytes(), c_size_t(array.nbytes), TO_DEVICE)
    return pointer


def fetch(pointer, like):
    array = numpy.empty_like(like)
    call(hip.hipMemcpy, c_void_p(array.ctypes.data), pointer, c_size_t(array.nbytes), TO_HOST)
    return array


class Backend:
    handle = made(miopen.miopenCreate)

    def batch_norm(self, images, scale, offset, upstream):
        whole, channels = described(images.shape), described((1, len(scale), 1, 1))
        x, dy, y, dx = map(put, (images, upstream, images, images))
        gain, bias, d_gain, d_bias, *saved = map(put, (scale, offset, *[scale] * 4))
        blend, epsilon = (byref(c_float(1)), byref(c_float(0))), c_double(1e-3)
        call(
            miopen.miopenBatchNormalizationForwardTraining,
            *(self.handle, SPATIAL, *blend, whole, x, whole, y, channels, gain, bias),
            *(c_double(1), None, None, epsilon, *saved),
        )
        call(
            miopen.miopenBatchNormalizationBackward,
            *(self.handle, SPATIAL, *blend, *blend, whole, x, whole, dy, whole, dx),
            *(channels, gain, d_gain, d_bias, epsilon, *saved),
        )
        return [fetch(y, images), fetch(dx, images), fetch(d_gain, scale), fetch(d_bias, scale)]


print("Batch norm is right:", _arithmetic.batch_norm(Backend(), lambda: None))
