"""Each routine of rocSOLVER that CuPy calls. Most take blocks from 64 or 128 rows on."""

import cupy
import cupyx.lapack
import numpy as np
from cupy import linalg
from matrices import TYPES, adjoint, near, normal, positive, regular, wide
from rocmbuild_full import case

ORDERS = [1, 5, 32, 33, 64, 65, 130]
# From 1.6 times as long as wide, the SVD starts with a QR or LQ factorisation.
SHAPES = [(1, 1), (9, 7), (7, 9), (40, 12), (12, 40), (70, 66)]
STACKS = {"one": (), "stack": (2,)}


def assert_orthonormal(q, dtype):
    identity = np.broadcast_to(np.eye(q.shape[-1]), (*q.shape[:-2], q.shape[-1], q.shape[-1]))
    near(adjoint(q) @ q, identity, dtype, 9 * q.shape[-2])


@case(dtype=TYPES, n=[*ORDERS, 270], stack=STACKS)
def lu(dtype, n, stack):
    a, b = regular(dtype, *stack, n), normal(dtype, *stack, n, 3)
    near(linalg.solve(cupy.array(a), cupy.array(b)), np.linalg.solve(wide(a), b), dtype)
    near(linalg.inv(cupy.array(a)), np.linalg.inv(wide(a)), dtype)
    near(linalg.det(cupy.array(a)), np.linalg.det(wide(a)), dtype, 9 * n)


@case(dtype=TYPES, n=[*ORDERS, 270], stack=STACKS)
def cholesky(dtype, n, stack):
    a = positive(dtype, *stack, n)
    near(linalg.cholesky(cupy.array(a)), np.linalg.cholesky(wide(a)), dtype)


@case(dtype="d", n=[65])
def posv(dtype, n):
    a, b = positive(dtype, n), normal(dtype, n, 3)
    near(cupyx.lapack.posv(cupy.array(a), cupy.array(b)), np.linalg.solve(wide(a), b), dtype)


@case(dtype=TYPES, shape=[*SHAPES, (200, 135), (2, 40, 30)], mode=["reduced", "complete"])
def qr(dtype, shape, mode):
    a = normal(dtype, *shape)
    q, r = (part.get() for part in linalg.qr(cupy.array(a), mode))
    near(q @ np.triu(r), a, dtype)
    assert_orthonormal(q, dtype)


@case(dtype=TYPES, shape=[(20, 7), (7, 20), (200, 70), (70, 200)])
def least_squares(dtype, shape):
    a, b = normal(dtype, *shape), normal(dtype, shape[0], 3)
    want = np.linalg.lstsq(wide(a), b, rcond=None)[0]
    near(cupyx.lapack.gels(cupy.array(a), cupy.array(b)), want, dtype, max(shape))


@case(dtype=TYPES, shape=[*SHAPES, (2, 9, 7), (2, 12, 40)])
def svd(dtype, shape):
    a, k = normal(dtype, *shape), min(shape[-2:])
    want = np.linalg.svd(wide(a), compute_uv=False)
    near(linalg.svd(cupy.array(a), compute_uv=False), want, dtype)
    for full in (False, True) if k < 64 else (False,):
        u, s, v = (part.get() for part in linalg.svd(cupy.array(a), full))
        near(s, want, dtype)
        near(u[..., :k] * s[..., None, :] @ v[..., :k, :], a, dtype, 9 * k)
        assert_orthonormal(u, dtype)
        assert_orthonormal(adjoint(v), dtype)


@case(dtype=TYPES, shape=[(1,), (9,), (33,), (70,), (2, 20)], half="LU")
def eigh(dtype, shape, half):
    a = normal(dtype, *shape, shape[-1])
    a += adjoint(a)
    given = cupy.array(np.tril(a) if half == "L" else np.triu(a))
    near(linalg.eigvalsh(given, half), np.linalg.eigvalsh(wide(a)), dtype)
    w, v = (part.get() for part in linalg.eigh(given, half))
    near(v * w[..., None, :] @ adjoint(v), a, dtype, 9 * shape[-1])
    assert_orthonormal(v, dtype)
