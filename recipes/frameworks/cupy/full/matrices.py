"""Operands and a comparison for the cases of ROCm's libraries. They are made and judged on the
host, since CuPy would compile a kernel for each step."""

import numpy as np
from rocmbuild_full import close

TYPES = "fdFD"


def normal(dtype, *shape):
    real, imaginary = np.random.normal(size=(2, *shape))
    return np.asarray(real + 1j * imaginary if dtype in "FD" else real).astype(dtype)


def adjoint(a):
    return a.conj().swapaxes(-1, -2)


def regular(dtype, *shape):
    """Return square matrices that are well conditioned, but only with pivoting."""
    n = shape[-1]
    a = np.eye(n) + normal(dtype, *shape, n) * 0.2 / n**0.5
    return np.ascontiguousarray(a[..., np.random.permutation(n), :], dtype)


def positive(dtype, *shape):
    a = regular(dtype, *shape)
    return a @ adjoint(a)


def wide(a):
    return a.astype(np.promote_types(a.dtype, "d"))


def near(got, want, dtype, steps=None):
    """Allow the rounding of so many ``steps``, by default one for each row or column."""
    got, want = (value.get() if hasattr(value, "get") else value for value in (got, want))
    steps = steps or max(np.shape(want)[-2:], default=1)
    limit = 30 * steps**0.5 * np.finfo(dtype).eps if dtype != "e" else 2e-3
    close(got, want, rtol=0, atol=limit * np.abs(want).max())
