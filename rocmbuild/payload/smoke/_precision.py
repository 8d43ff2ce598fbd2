"""Check half precision, which takes other kernels than float32 in every library."""

import functools
import itertools

import numpy as np

from . import _arrays
from ._compare import compare, noise, stored
from ._interface import Array, BaseBackend, Checks, Tell

# About ten roundings of a number that has eleven bits.
TOLERANCE = 1e-2
# TensorFlow 1.10 adds a row up in half precision, which alone costs 1.1e-2.
SOFTMAX_TOLERANCE = 3e-2
# At most 512 terms, so that a sum of products of _quarters stays exact.
PRODUCTS = ((1, 1, 1), (4, 4, 4), (17, 33, 9), (64, 64, 64), (3, 33, 65, 17), (127, 255, 129))
CONVOLUTIONS = ((2, 4, 8, 10, 3), (2, 16, 8, 7, 1))
WIDTHS = (10, 65, 1000)


def _quarters(*shape: int) -> Array:
    """Return multiples of 1/4 up to 1/2, whose products add up exactly even in half precision."""
    return (np.clip(np.round(noise(*shape)), -2, 2) / 4).astype(np.float16)


def products(backend: BaseBackend, alive: Tell) -> str:
    for shape in PRODUCTS:
        *batch, rows, terms, columns = shape
        a, b = _quarters(*batch, rows, terms), _quarters(2, *batch, terms, columns)[1]
        a[..., 0, 0] = b[..., 0, 0] = 0.5
        expected = np.matmul(a.astype(np.float64), b.astype(np.float64))
        for flip_a, flip_b in itertools.product((False, True), repeat=2):
            a, expected = -a, -expected
            got = backend.matmul(stored(a, flip_a), stored(b, flip_b), flip_a, flip_b)
            what = f"the {'x'.join(map(str, shape))} {'NT'[flip_a]}{'NT'[flip_b]} half product"
            compare(what, got, expected, 0)
        alive()
    return f"{4 * len(PRODUCTS)} products, all exact"


def softmax(backend: BaseBackend) -> str:
    errors = []
    for width in WIDTHS:
        rows = noise(37, width).astype(np.float16)
        expected = _arrays.softmax(np, rows.astype(np.float64))
        what = f"the softmax of {width} half values"
        errors.append(compare(what, backend.softmax(rows), expected, SOFTMAX_TOLERANCE))
    return f"{len(errors)} widths, largest error {max(errors):.1e}"


def convolution(backend: BaseBackend, alive: Tell) -> str:
    errors = []
    for count, inputs, outputs, size, taps in CONVOLUTIONS:
        given = [
            _quarters(count, inputs, size, size),
            _quarters(outputs, inputs, taps, taps),
            _quarters(count, outputs, size - taps + 1, size - taps + 1),
        ]
        expected = _arrays.convolve(np, *(array.astype(np.float64) for array in given))
        got = backend.convolve(*given)
        for index, part in enumerate(("output", "input gradient", "filter gradient")):
            what = f"the {part} of a {taps}x{taps} half convolution"
            errors.append(compare(what, got[index], expected[index], TOLERANCE))
        alive()
    return f"outputs and gradients, largest error {max(errors):.1e}"


def checks(backend: BaseBackend, alive: Tell) -> Checks:
    if not backend.has_half:
        return []
    found: Checks = [
        ("half precision products", functools.partial(products, backend, alive)),
        ("half precision softmax", functools.partial(softmax, backend)),
    ]
    if backend.has_layers:
        found.append(("half precision convolution", functools.partial(convolution, backend, alive)))
    return found
