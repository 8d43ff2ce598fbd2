"""Check single operations on the device, against float64 on the CPU."""

import functools
import itertools
from typing import Any, Callable, Dict, Tuple

import numpy as np

from . import _arrays
from ._compare import compare, noise, stored
from ._interface import Array, BaseBackend, Checks, Tell, WrongResultError

# A share of the largest expected value. Winograd and FFT convolutions round more than the rest.
TOLERANCE = 1e-4
CONVOLUTION_TOLERANCE = 1e-3

# Rows, terms and columns, after the batch size if there is one. The library picks its kernel by
# shape, and gfx803 has faulty ones for the very small and for sizes from 768 up.
PRODUCTS = (
    *((size, size, size) for size in (1, 2, 3, 4, 8, 16, 64)),
    (1, 7, 5),
    (5, 7, 1),
    (17, 33, 9),
    (50, 784, 128),
    (127, 255, 129),
    (7, 33, 65, 17),
    (32, 4096, 32),
    (768, 768, 768),
    (1025, 769, 771),
    (1024, 1024, 1024),
    (2048, 64, 2048),
)
# Images, input channels, output channels, image size and filter size.
CONVOLUTIONS = ((2, 1, 8, 28, 5), (4, 16, 32, 14, 3), (4, 32, 16, 14, 1), (3, 3, 5, 11, 3))
# Images, channels, rows and columns. MIOpen picks its kernel by the values in a channel.
BATCH_NORMS = ((4, 3, 5, 7), (8, 16, 14, 14), (16, 4, 40, 40))
# Widths on both sides of a wavefront of 32 or 64, of a block, and of many blocks.
WIDTHS = (1, 10, 31, 33, 64, 65, 127, 1000, 1025, 5000)
SAMPLES = 1 << 18


def matrix_products(backend: BaseBackend, alive: Tell) -> str:
    errors = []
    for shape in PRODUCTS:
        *batch, rows, terms, columns = shape
        a, b = noise(*batch, rows, terms), noise(2, *batch, terms, columns)[1]
        expected = np.matmul(a.astype(np.float64), b.astype(np.float64))
        calls = itertools.product((False, True), (False, True), ("first", "second"))
        for number, (flip_a, flip_b, call) in enumerate(calls):
            # Each call has its own answer, so what an earlier one left in memory cannot pass.
            scale = (-2.0) ** number
            got = backend.matmul(stored(a * scale, flip_a), stored(b, flip_b), flip_a, flip_b)
            what = f"the {call} {'x'.join(map(str, shape))} {'NT'[flip_a]}{'NT'[flip_b]} product"
            errors.append(compare(what, got, expected * scale, TOLERANCE))
            alive()
    return f"{len(errors)} products, largest error {max(errors):.1e}"


def convolution(backend: BaseBackend, alive: Tell) -> str:
    errors = []
    for count, inputs, outputs, size, taps in CONVOLUTIONS:
        images, filters = noise(count, inputs, size, size), noise(outputs, inputs, taps, taps)
        upstream = noise(count, outputs, size - taps + 1, size - taps + 1)
        for scale in (1.0, -2.0):
            given = [images * scale, filters, upstream * scale]
            expected = _arrays.convolve(np, *(array.astype(np.float64) for array in given))
            got = backend.convolve(*given)
            for index, part in enumerate(("output", "input gradient", "filter gradient")):
                what = f"the {part} of a {taps}x{taps} convolution of {inputs} channels"
                errors.append(compare(what, got[index], expected[index], CONVOLUTION_TOLERANCE))
        alive()
    return f"outputs and gradients, largest error {max(errors):.1e}"


def batch_norm(backend: BaseBackend, alive: Tell) -> str:
    errors = []
    for shape in BATCH_NORMS:
        images, upstream = noise(2, *shape)
        scale, offset, means = noise(3, shape[1])
        given = [images * 2 + means[:, None, None], scale, offset, upstream]
        expected = _arrays.batch_norm(*(array.astype(np.float64) for array in given))
        got = backend.batch_norm(*given)
        parts = ("output", "input gradient", "scale gradient", "offset gradient")
        for index, part in enumerate(parts):
            what = f"the {part} of a batch norm of {'x'.join(map(str, shape))} values"
            errors.append(compare(what, got[index], expected[index], CONVOLUTION_TOLERANCE))
        alive()
    return f"outputs and gradients, largest error {max(errors):.1e}"


def softmax(backend: BaseBackend) -> str:
    errors = []
    for width in WIDTHS:
        rows = noise(37, width)
        expected = _arrays.softmax(np, rows.astype(np.float64))
        what = f"the softmax of {width} values"
        errors.append(compare(what, backend.softmax(rows), expected, TOLERANCE))
    return f"{len(errors)} widths, largest error {max(errors):.1e}"


def reductions(backend: BaseBackend) -> str:
    cases = [((37, width), axis) for width in WIDTHS for axis in (0, 1)] + [((1, 1000003), 1)]
    for shape, axis in cases:
        # Small whole numbers add up exactly in any order, so one lost term in a million shows.
        given = noise(*shape)
        for operation, values in (("sum", np.ceil(np.abs(given)) + 1), ("max", given)):
            what = f"the {operation} along axis {axis} of {shape[0]}x{shape[1]} values"
            expected = getattr(values.astype(np.float64), operation)(axis)
            compare(what, backend.reduce(operation, values, axis), expected, 0)
    return f"{2 * len(cases)} sums and maxima, all exact"


def _statistics(kind: str, draw: Callable[[int], Array]) -> Dict[str, Tuple[Any, float]]:
    """Return samples whose mean is known if the generator is sound, each with that mean."""
    first, second = (draw(SAMPLES).astype(np.float64) for _ in range(2))
    if first.shape != (SAMPLES,) or not np.isfinite(first + second).all():
        raise WrongResultError(f"the {kind} numbers are too few, or not finite")
    if len(np.unique(first)) < 0.9 * SAMPLES:
        raise WrongResultError(f"the {kind} numbers repeat")
    fourth_moment = 3.0
    if kind == "uniform":
        if first.min() < 0 or first.max() > 1:
            raise WrongResultError("the uniform numbers leave the range from 0 to 1")
        first, second = ((values - 0.5) * 12**0.5 for values in (first, second))
        fourth_moment = 1.8
    return {
        "mean": (first, 0),
        "variance": (first**2, 1),
        "fourth moment": (first**4, fourth_moment),
        "correlation between neighbours": (first[1:] * first[:-1], 0),
        "correlation between calls": (first * second, 0),
    }


def random_numbers(**draws: Callable[[int], Array]) -> str:
    for kind, draw in draws.items():
        for name, (samples, expected) in _statistics(kind, draw).items():
            # Seven standard errors, which chance does not reach.
            if abs(samples.mean() - expected) > 7 * samples.std() / SAMPLES**0.5:
                raise WrongResultError(
                    f"the {kind} numbers' scaled {name} is {samples.mean():.3f}, not {expected}"
                )
    return f"{' and '.join(draws)}, moments and correlations"


def checks(backend: BaseBackend, alive: Tell = lambda: None) -> Checks:
    """Return the checks. ``alive`` is called after each shape, which may take minutes to
    compile."""
    found: Checks = [
        ("matrix products", lambda: matrix_products(backend, alive)),
        ("convolution", lambda: convolution(backend, alive)),
        ("softmax", lambda: softmax(backend)),
        ("reductions", lambda: reductions(backend)),
        ("random numbers", lambda: random_numbers(uniform=backend.uniform, normal=backend.normal)),
    ]
    if backend.own_normal is not None:
        found.append(
            ("random generator", functools.partial(random_numbers, normal=backend.own_normal))
        )
    if backend.has_layers:
        found.append(("training batch norm", lambda: batch_norm(backend, alive)))
    return found
