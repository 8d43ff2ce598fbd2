"""Make inputs that are the same in every run, and compare a result with the CPU's."""

import numpy as np

from ._interface import Array, WrongResultError


def noise(*shape: int) -> Array:
    return np.random.RandomState(shape).standard_normal(shape).astype(np.float32)


def stored(matrix: Array, transposed: bool) -> Array:
    return np.ascontiguousarray(matrix.swapaxes(-1, -2)) if transposed else matrix


def compare(what: str, got: Array, expected: Array, tolerance: float) -> float:
    """Return the largest error, as a share of the largest expected value."""
    if got.shape != expected.shape:
        raise WrongResultError(f"{what} has the shape {got.shape}, not {expected.shape}")
    if not np.isfinite(got).all():
        raise WrongResultError(f"{what} holds NaN or infinity")
    error = float(np.abs(got - expected).max() / np.abs(expected).max())
    if error > tolerance:
        raise WrongResultError(f"{what} is off by {error:.1e}")
    return error
