"""XLA, whose LLVM inside the wheel has the faults of patches/llvm-* too."""

import numpy as np
import tensorflow as tf
from devices import compare, normal, on, with_gradients
from rocmbuild_full import case, equal


def xla(function):
    return tf.function(function, jit_compile=True)


def check(function, *arrays):
    compare(xla(function), *arrays, reference=function)


@case()
def lost_clamp():
    check(lambda x: tf.maximum(x, 1000) - 1000, np.arange(2000, dtype=np.uint32))


@case()
def float_quotient():
    a, b = np.random.randint(2**61, 2**62, 3000), np.random.randint(2**33, 2**36, 3000)
    shift = tf.bitwise.right_shift
    check(lambda a, b: tf.truncatediv(shift(a, 33), shift(b, 33)), a, b)


@case()
def zero_sign():
    (found,) = on("GPU:0", xla(lambda x: 0.0 - x), np.zeros(4, np.float32))
    equal(np.signbit(found), [False] * 4)


@case()
def convolution():
    convolve = with_gradients(lambda images, filters: tf.nn.conv2d(images, filters, 2, "SAME"))
    check(convolve, normal(2, 9, 8, 3), normal(3, 2, 3, 4))


@case(shape=[(70, 300), (3, 5000), (5000, 3), (1, 33)])
def reductions(shape):
    def reduce(x):
        return tf.nn.softmax(x), tf.reduce_sum(x, 0), tf.reduce_max(x), tf.argmax(x, 1)

    check(reduce, normal(*shape))


@case(shape=[(70, 300), (2, 3000)])
def sort_scan_and_transpose(shape):
    check(lambda x: (tf.sort(x), tf.cumsum(x, 1), tf.transpose(x) + 1), normal(*shape))


@case()
def triangular_solve():
    matrices = np.tril(normal(3, 40, 40)) + 20 * np.eye(40, dtype="f")
    check(tf.linalg.triangular_solve, matrices, normal(3, 40, 5))
