"""Computes something on both devices, with soft placement off, and compares the results."""

from contextlib import contextmanager
from functools import partial

import numpy as np
import tensorflow as tf
from rocmbuild_full import add, close, equal
from tensorflow.python.framework import config

BRAIN = tf.bfloat16.as_numpy_dtype
FLOATS = (np.float32, np.float16, np.float64)
COMPLEX = (np.complex64, np.complex128)
# As shares of a result's largest finite element, since sums cancel.
TOLERANCES = {"float16": 1e-2, "bfloat16": 4e-2, "float32": 2e-4, "complex64": 2e-4}
_WIDER = {"float16": np.float32, "bfloat16": np.float32}

# The workers share a card.
for _gpu in tf.config.list_physical_devices("GPU"):
    tf.config.experimental.set_memory_growth(_gpu, True)


@contextmanager
def determinism(wanted):
    (config.enable_op_determinism if wanted else config.disable_op_determinism)()
    try:
        yield
    finally:
        config.disable_op_determinism()


def on(device, function, *arrays):
    tf.config.set_soft_device_placement(False)
    with tf.device(device):
        results = function(*map(tf.constant, arrays))
        parts = tf.nest.flatten(results, expand_composites=True)
        return [np.asarray(part.numpy()) for part in parts]


def agree(found, wanted, what="", looser=1):
    found, wanted = np.asarray(found), np.asarray(wanted)
    if wanted.dtype.kind in "biu":
        equal(found, wanted, what)
        return
    tolerance = looser * TOLERANCES.get(found.dtype.name, 1e-9)
    found, wanted = found.astype(np.complex128), wanted.astype(np.complex128)
    scale = np.abs(wanted[np.isfinite(wanted)]).max(initial=1e-3)
    close(found, wanted, tolerance, tolerance * scale, what)


def compare(function, *arrays, reference=None, looser=1):
    """Give the CPU floats for narrower types, which it sums badly or lacks."""
    wide = [array.astype(_WIDER.get(array.dtype.name, array.dtype)) for array in arrays]
    wanted = on("CPU:0", reference or function, *wide)
    found = on("GPU:0", function, *arrays)
    for number, pair in enumerate(zip(found, wanted, strict=True)):
        agree(*pair, f"result {number}", looser)


def with_gradients(function):
    """Return a function that also gives the gradients of an uneven sum of its result."""

    def both(*inputs):
        with tf.GradientTape() as tape:
            tape.watch(inputs)
            result = function(*inputs)
        slope = np.cos(np.arange(result.shape.num_elements())).reshape(result.shape)
        # In eighths, so that every type holds the same.
        slope = tf.constant(np.round(8 * slope) / 8, result.dtype)
        gradients = tape.gradient(result, inputs, slope)
        return result, [tf.convert_to_tensor(gradient) for gradient in gradients]

    return both


def normal(*shape, dtype=np.float32):
    """Return integers of about 20, and booleans of which half are true."""
    kind, numbers = np.dtype(dtype).kind, np.random.normal(size=shape)
    if kind == "c":
        numbers = numbers + 1j * np.random.normal(size=shape)
    scaled = {"i": 20 * numbers, "u": 20 * abs(numbers), "b": numbers > 0}
    return np.asarray(scaled.get(kind, numbers)).astype(dtype)


def distinct(*shape, dtype=np.float32):
    return (np.random.permutation(np.prod(shape)).reshape(shape) / np.prod(shape)).astype(dtype)


def table(functions, inputs, dtypes=FLOATS, backward=False, make=normal, **options):
    """Add a case for each function, list of its inputs' shapes, and type."""

    def check(function, shapes, dtype):
        arrays = [make(*shape, dtype=dtype) for shape in shapes]
        compare(with_gradients(function) if backward else function, *arrays, **options)

    for name, function in functions.items():
        for shapes in inputs:
            sizes = ",".join("x".join(map(str, shape)) for shape in shapes)
            for dtype in dtypes:
                add(
                    f"{name}[{sizes}-{np.dtype(dtype).name}]",
                    partial(check, function, shapes, dtype),
                )
