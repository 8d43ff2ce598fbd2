"""Solve stacks of linear systems, at the sizes at which rocSOLVER's LU has races between waves."""

import functools

import numpy as np

from ._compare import compare, noise
from ._interface import Array, BaseBackend, Checks, Tell

TOLERANCE = 1e-3
# Matrices and rows. A matrix spans two waves from 65 rows; where a wave has 32 lanes, so do some of
# the small ones that share a work-group. The largest is factored in blocks, whose rows are swapped.
STACKS = ((40, 5), (24, 7), (12, 12), (8, 20), (4, 40), (3, 65), (2, 100), (2, 130))


def _matrices(count: int, size: int) -> Array:
    """Return orthogonal matrices: they need pivoting, and do not magnify rounding errors."""
    return np.stack([np.linalg.qr(matrix)[0] for matrix in noise(count, size, size)]).astype(
        np.float32
    )


def solutions(backend: BaseBackend, alive: Tell) -> str:
    errors = []
    for count, size in STACKS:
        matrices, sides = _matrices(count, size), noise(count, size, 2)
        expected = np.linalg.solve(matrices.astype(np.float64), sides)
        what = f"the solution of {count} systems of {size} rows"
        errors.append(compare(what, backend.solve(matrices, sides), expected, TOLERANCE))
        alive()
    return f"{len(errors)} sizes, largest error {max(errors):.1e}"


def inverses(backend: BaseBackend, alive: Tell) -> str:
    errors = []
    for count, size in STACKS:
        matrices = _matrices(count, size)
        expected = np.linalg.inv(matrices.astype(np.float64))
        what = f"the inverse of {count} matrices of {size} rows"
        errors.append(compare(what, backend.invert(matrices), expected, TOLERANCE))
        alive()
    return f"{len(errors)} sizes, largest error {max(errors):.1e}"


def checks(backend: BaseBackend, alive: Tell) -> Checks:
    return [
        ("solving a stack", functools.partial(solutions, backend, alive)),
        ("inverting a stack", functools.partial(inverses, backend, alive)),
    ]
