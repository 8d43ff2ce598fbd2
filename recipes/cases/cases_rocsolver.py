"""Calls rocSOLVER as a C program does, since no framework reaches all that we rebuild of it."""

import ctypes
import functools

import numpy as np
from rocmbuild_full import case, close, equal

hip = ctypes.CDLL("libamdhip64.so.5")
solver = ctypes.CDLL("librocsolver.so.0")
LETTERS = {"f": "s", "d": "d", "F": "c", "D": "z"}
UPPER, LOWER, VECTORS, ASCENDING, SINGULAR = 121, 122, 211, 252, 192
FORMS = {"Ax": 221, "ABx": 222, "BAx": 223}
BATCH = 3


class OnGpu:
    """A stack of column-major matrices, or a row of numbers for each."""

    def __init__(self, array):
        self.host = array.swapaxes(1, -1).copy()
        self._as_parameter_ = ctypes.c_void_p()
        self.size = ctypes.c_size_t(self.host.nbytes)
        assert hip.hipMalloc(ctypes.byref(self._as_parameter_), self.size) == 0
        assert hip.hipMemcpy(self, self.host.ctypes, self.size, 1) == 0
        self.stride = ctypes.c_int64(self.host[0].size)

    def pointers(self):
        offsets = self.host[0].nbytes * np.arange(len(self.host))
        return OnGpu((self._as_parameter_.value + offsets)[:, None])

    def get(self):
        assert hip.hipMemcpy(self.host.ctypes, self, self.size, 2) == 0
        return self.host.swapaxes(1, -1)


def numbers(count, length=1, dtype=np.int32):
    return OnGpu(np.full((count, length), -7, dtype))


@functools.cache
def handle():
    made = ctypes.c_void_p()
    assert solver.rocblas_create_handle(ctypes.byref(made)) == 0
    return made


def call(dtype, name, *arguments):
    assert solver[f"rocsolver_{LETTERS[dtype]}{name}"](handle(), *arguments) == 0


def matrices(count, rows, columns, dtype):
    real, imaginary = np.random.default_rng(rows + columns).normal(size=(2, count, rows, columns))
    return (real + 1j * imaginary if dtype in "FD" else real).astype(dtype)


def assert_close(actual, expected, dtype):
    limit = 100 * max(np.shape(expected)) * np.finfo(dtype).eps * np.abs(expected).max()
    close(actual, expected, rtol=0, atol=limit)


def factor(name, a):
    """Return the factors, the pivots and the infos. The name says how the stack is passed."""
    count, m, n = a.shape
    lu, pivots, info = OnGpu(a), numbers(count, min(m, n)), numbers(count)
    matrix = [lu.pointers() if "batched" in name and "strided" not in name else lu, m]
    matrix += [lu.stride] if "strided" in name else []
    pivoting = [] if "npvt" in name else [pivots, pivots.stride] if "batched" in name else [pivots]
    batch = [count] if "batched" in name else []
    call(a.dtype.char, name, m, n, *matrix, *pivoting, info, *batch)
    return lu.get(), pivots.get(), info.get()[:, 0]


def assert_factors(a, lu, pivots):
    """The factors make up the matrix, and each pivot was the largest in its column."""
    a, k = a.copy(), min(a.shape)
    for row, other in enumerate(pivots - 1):
        a[[row, other]] = a[[other, row]]
    lower = np.tril(lu[:, :k], -1) + np.eye(len(a), k)
    assert_close(lower @ np.triu(lu[:k]), a, a.dtype)
    # LAPACK's size of a complex number is the sum of its parts' sizes.
    assert np.abs(lower).max() <= (2**0.5 if a.dtype.kind == "c" else 1) + 1e-5


SHAPES = [(2, 2), (5, 5), (7, 7), (20, 20), (33, 33), (48, 48), (65, 65), (130, 130), (3, 9)]
SHAPES += [(30, 66), (66, 30), (100, 10), (300, 20), (20, 300), (1100, 5)]


@case(dtype="fdFD", name=["getrf", "getrf_batched", "getf2_strided_batched"], shape=SHAPES)
def lu(shape, name, dtype):
    a = matrices(BATCH if "batched" in name else 1, *shape, dtype)
    lu, pivots, info = factor(name, a)
    assert not info.any()
    for factored in zip(a, lu, pivots):
        assert_factors(*factored)


@case(dtype="dFf")
def a_large_lu(dtype):
    rows = 530 if dtype == "f" else 300
    a = matrices(1, rows, rows, dtype)
    lu, pivots, _ = factor("getrf", a)
    assert_factors(a[0], lu[0], pivots[0])


@case(
    dtype="fD",
    name=["getrf_npvt", "getf2_npvt", "getrf_npvt_strided_batched"],
    shape=[(5, 5), (70, 70), (30, 66), (100, 10), (1100, 5)],
)
def lu_without_pivoting(shape, name, dtype):
    a = matrices(BATCH if "batched" in name else 1, *shape, dtype)
    a += 100 * np.eye(*shape)
    lu, _, info = factor(name, a)
    assert not info.any()
    for matrix, factors in zip(a, lu):
        assert_factors(matrix, factors, np.arange(min(shape)) + 1)


@case()
def the_first_zero_pivot_is_reported():
    a = np.diag([1.0, 0, 2, 0, 3])[None]
    for name in ("getrf", "getrf_npvt"):
        lu, _, info = factor(name, a)
        equal((lu, info), (a, [2]))


@case(dtype="dF", n=[4, 33, 50, 70])
def inverse(n, dtype):
    a = matrices(BATCH, n, n, dtype)
    lu, pivots, _ = factor("getrf_strided_batched", a)
    lu, pivots, info = OnGpu(lu), OnGpu(pivots), numbers(BATCH)
    arguments = (n, lu, n, lu.stride, pivots, pivots.stride, info, BATCH)
    call(dtype, "getri_strided_batched", *arguments)
    assert_close(lu.get(), np.linalg.inv(a), dtype)


@case(dtype="fD", n=[6, 70])
def solve(n, dtype):
    a, b = matrices(BATCH, n, n, dtype), matrices(BATCH, n, 2, dtype)
    lu, x, pivots = OnGpu(a), OnGpu(b), numbers(BATCH, n)
    arguments = (n, 2, lu, n, lu.stride, pivots, pivots.stride, x, n, x.stride)
    call(dtype, "gesv_strided_batched", *arguments, numbers(BATCH), BATCH)
    assert_close(a @ x.get(), b, dtype)
    x = OnGpu(np.zeros_like(b[:1]))
    call(dtype, "gesv_outofplace", n, 2, OnGpu(a), n, pivots, OnGpu(b), n, x, n, numbers(1))
    assert_close(a[:1] @ x.get(), b[:1], dtype)


def symmetric(n, dtype):
    a = matrices(BATCH, n, n, dtype)
    return a + a.swapaxes(1, 2).conj()


def tolerance(dtype):
    return (ctypes.c_float if dtype in "fF" else ctypes.c_double)(0)


@case(dtype="fD", n=[1, 8, 20, 40, 70])
def eigenvalues_by_jacobi(n, dtype):
    a, real = symmetric(n, dtype), dtype.lower()
    vectors, values = OnGpu(a), numbers(BATCH, n, real)
    arguments = (ASCENDING, VECTORS, LOWER, n, vectors, n, vectors.stride, tolerance(dtype))
    arguments += (numbers(BATCH, 1, real), 100, numbers(BATCH), values, values.stride)
    name = "heevj" if dtype in "FD" else "syevj"
    call(dtype, f"{name}_strided_batched", *arguments, numbers(BATCH), BATCH)
    assert_close(values.get(), np.linalg.eigvalsh(a), dtype)
    assert_close(a @ vectors.get(), vectors.get() * values.get()[:, None], dtype)


@case(n=[20, 70])
def eigenvalues_by_divide_and_conquer(n):
    a = symmetric(n, "d")[:1]
    vectors, values = OnGpu(a), numbers(1, n, "d")
    call("d", "syevd", VECTORS, LOWER, n, vectors, n, values, numbers(1, n, "d"), numbers(1))
    assert_close(values.get(), np.linalg.eigvalsh(a), "d")
    assert_close(a @ vectors.get(), vectors.get() * values.get()[:, None], "d")


# Its QR and LQ factorisations take blocks from 129 columns on.
@case(dtype="dF", shape=[(20, 20), (50, 30), (30, 50), (140, 130)])
def singular_values_by_jacobi(dtype, shape):
    (m, n), k, real = shape, min(shape), dtype.lower()
    a, s = matrices(1, m, n, dtype), numbers(1, k, real)
    u, v = OnGpu(np.zeros((1, m, k), dtype)), OnGpu(np.zeros((1, k, n), dtype))
    arguments = (SINGULAR, SINGULAR, m, n, OnGpu(a), m, tolerance(dtype), numbers(1, 1, real), 100)
    call(dtype, "gesvdj", *arguments, numbers(1), s, u, m, v, k, numbers(1))
    assert_close(s.get(), np.linalg.svd(a, compute_uv=False), dtype)
    assert_close(u.get() * s.get() @ v.get(), a, dtype)


def from_ldl(factors, pivots, fill):
    """Return the matrix that LAPACK's sytrf has factored."""
    n = len(factors)
    if fill == UPPER:
        mirrored = np.sign(pivots) * (n + 1 - abs(pivots))
        return from_ldl(factors[::-1, ::-1], mirrored[::-1], LOWER)[::-1, ::-1]
    lower, blocks, start = np.eye(n), np.zeros((n, n)), 0
    while start < n:
        end, other = start + (1 if pivots[start] > 0 else 2), abs(pivots[start]) - 1
        lower[:, [end - 1, other]] = lower[:, [other, end - 1]]
        lower[:, start:end] += lower[:, end:] @ factors[end:, start:end]
        block = np.tril(factors[start:end, start:end])
        blocks[start:end, start:end] = block + np.tril(block, -1).T
        start = end
    return lower @ blocks @ lower.T


@case(fill=[UPPER, LOWER], n=[10, 70])
def ldl_panel(fill, n):
    """A panel as wide as the matrix factors all of it."""
    a = symmetric(n, "d")[:1]
    factors, pivots, done = OnGpu(a), numbers(1, n), numbers(1)
    call("d", "lasyf", fill, n, n, done, factors, n, pivots, numbers(1))
    equal(done.get(), [[n]])
    assert_close(from_ldl(factors.get()[0], pivots.get()[0], fill), a[0], "d")


@case(name=["sytrf", "sytf2"], fill=[UPPER, LOWER], n=[10, 100, 150])
def ldl(name, n, fill):
    a = symmetric(n, "d")
    factors, pivots = OnGpu(a), numbers(BATCH, n)
    arguments = (fill, n, factors, n, factors.stride, pivots, pivots.stride)
    call("d", f"{name}_strided_batched", *arguments, numbers(BATCH), BATCH)
    for matrix, *factored in zip(a, factors.get(), pivots.get()):
        assert_close(from_ldl(*factored, fill), matrix, "d")


@case(n=[20, 50, 130])
def cholesky_and_its_inverse(n):
    a = symmetric(n, "d") + n * np.eye(n)
    factors = OnGpu(a)
    arguments = (LOWER, n, factors, n, factors.stride, numbers(BATCH), BATCH)
    call("d", "potrf_strided_batched", *arguments)
    assert_close(np.tril(factors.get()), np.linalg.cholesky(a), "d")
    call("d", "potri_strided_batched", *arguments)
    assert_close(np.tril(factors.get()), np.tril(np.linalg.inv(a)), "d")


@case(dtype="fD", n=[9, 70])
def inverse_of_a_stack_of_pointers(dtype, n):
    a = symmetric(n, dtype) + 3 * n * np.eye(n, dtype=dtype)
    lu, pivots, _ = factor("getrf_batched", a)
    lu, pivots = OnGpu(lu), OnGpu(pivots)
    call(dtype, "getri_batched", n, lu.pointers(), n, pivots, pivots.stride, numbers(BATCH), BATCH)
    assert_close(lu.get(), np.linalg.inv(a), dtype)
    factors = OnGpu(np.linalg.cholesky(a).conj().swapaxes(1, 2))
    call(dtype, "potri_batched", UPPER, n, factors.pointers(), n, numbers(BATCH), BATCH)
    assert_close(np.triu(factors.get()), np.triu(np.linalg.inv(a)), dtype)


# The reduction to a plain problem takes blocks from 65 rows on, and Cholesky's from 129.
@case(dtype="dF", form=FORMS, fill=[UPPER, LOWER], n=[9, 70])
def generalised_eigenvalues(dtype, form, fill, n):
    a, real = symmetric(n, dtype)[:1], dtype.lower()
    b = symmetric(n, dtype)[1:2] + 3 * n * np.eye(n, dtype=dtype)
    vectors, values, info = OnGpu(a), numbers(1, n, real), numbers(1)
    arguments = (form, VECTORS, fill, n, vectors, n, OnGpu(b), n, tolerance(dtype))
    arguments += (numbers(1, 1, real), 100, numbers(1), values, info)
    call(dtype, "hegvj" if dtype in "FD" else "sygvj", *arguments)
    problem = {FORMS["Ax"]: np.linalg.solve(b, a), FORMS["ABx"]: a @ b, FORMS["BAx"]: b @ a}[form]
    equal(info.get(), [[0]])
    assert_close(values.get(), np.sort(np.linalg.eigvals(problem).real), dtype)
    assert_close(problem @ vectors.get(), vectors.get() * values.get()[:, None], dtype)


@case()
def large_generalised_eigenvalues():
    generalised_eigenvalues("f", FORMS["Ax"], LOWER, 130)


@case(dtype="fD", size=[3, 70])
def block_tridiagonal_lu(dtype, size):
    def side_by_side(blocks):
        return OnGpu(np.hstack(blocks)[None])

    below, diagonal, above = np.split(matrices(7, size, size, dtype), [2, 5])
    diagonal = diagonal + 3 * size * np.eye(size, dtype=dtype)
    a, b, c = map(side_by_side, (below, diagonal, above))
    info = numbers(1)
    call(dtype, "geblttrf_npvt", size, 3, a, size, b, size, c, size, info)
    lower = [(np.tril(lu, -1) + np.eye(size)) @ np.triu(lu) for lu in np.hsplit(b.get()[0], 3)]
    lower, upper = np.array(lower), np.array(np.hsplit(c.get()[0], 2))
    equal(info.get(), [[0]])
    assert_close(lower[:2] @ upper, above, dtype)
    assert_close(lower + np.concatenate([0 * below[:1], below @ upper]), diagonal, dtype)
