"""Each routine of rocSPARSE that CuPy calls. It chooses kernels by the entries in a row, at the
powers of two."""

import cupy
import numpy as np
from cupyx import cusparse
from cupyx.scipy import sparse
from matrices import TYPES, near, normal, wide
from rocmbuild_full import case, equal

PER_ROW = [1, 3, 6, 12, 24, 48, 100, 200, 400]


def thin(dtype, rows, columns, per_row):
    """Return a dense matrix with so many entries in the average row. The second one is empty."""
    a = normal(dtype, rows, columns) * (np.random.random((rows, columns)) < per_row / columns)
    a[1] = 0
    return a


def upload(a, form="csr", shuffled=False):
    major, minor = np.nonzero(a.T if form == "csc" else a)
    if shuffled:
        order = np.random.permutation(len(major))
        order = order if form == "coo" else order[np.argsort(major[order], kind="stable")]
        major, minor = major[order], minor[order]
    data = cupy.array(a[minor, major] if form == "csc" else a[major, minor])
    if form == "coo":
        places = (cupy.array(major.astype("i")), cupy.array(minor.astype("i")))
        matrix = sparse.coo_matrix((data, places), a.shape)
    else:
        starts = np.searchsorted(major, np.arange(a.shape[form == "csc"] + 1))
        parts = (data, cupy.array(minor.astype("i")), cupy.array(starts.astype("i")))
        matrix = getattr(sparse, f"{form}_matrix")(parts, a.shape)
    matrix.has_canonical_format = not shuffled
    return matrix


def parts_of(matrix):
    names = ("row", "col") if matrix.format == "coo" else ("indptr", "indices")
    return [getattr(matrix, name).get() for name in (*names, "data")]


def dense(matrix):
    major, minor, data = parts_of(matrix)
    if matrix.format != "coo":
        major = np.repeat(np.arange(len(major) - 1), np.diff(major))
    a = np.zeros(matrix.shape, data.dtype)
    np.add.at(a.T if matrix.format == "csc" else a, (major, minor), data)
    return a


def assert_holds(matrix, a):
    """The matrix has a's entries, in order, and no others."""
    equal(parts_of(matrix), parts_of(upload(a, matrix.format)))


def by_columns(a):
    return cupy.array(np.asfortranarray(a))


@case(dtype=TYPES, per_row=PER_ROW)
def times_a_vector(dtype, per_row):
    a = thin(dtype, 300, 500, per_row)
    for transposed in (False, True):
        applied = wide(a.T if transposed else a)
        x, y = normal(dtype, applied.shape[1]), normal(dtype, applied.shape[0])
        for routine, form in (
            (cusparse.csrmv, "csr"),
            (cusparse.spmv, "csr"),
            (cusparse.spmv, "coo"),
        ):
            got = routine(upload(a, form), cupy.array(x), cupy.array(y), 2, 0.5, transposed)
            near(got, 2 * applied @ x + 0.5 * y, dtype)


@case(dtype=TYPES, per_row=[3, 24, 48, 100], columns=[1, 9, 70])
def times_a_matrix(dtype, per_row, columns):
    a = thin(dtype, 130, 200, per_row)
    routines = [(cusparse.csrmm2, "csr"), (cusparse.spmm, "csr"), (cusparse.spmm, "coo")]
    for first, second in ((False, False), (False, True), (True, False)):
        applied = wide(a.T if first else a)
        b, c = normal(dtype, applied.shape[1], columns), normal(dtype, len(applied), columns)
        for routine, form in routines:
            gb, gc = by_columns(b.T if second else b), by_columns(c)
            got = routine(upload(a, form), gb, gc, 2, 0.5, first, second)
            near(got, 2 * applied @ b + 0.5 * c, dtype)
    near(cusparse.csrmm(upload(a.T), by_columns(b)), applied @ b, dtype)


@case(dtype=TYPES, per_row=[3, 48, 400])
def sums(dtype, per_row):
    a, b = thin(dtype, 130, 3000, per_row), thin(dtype, 130, 3000, per_row)
    for routine in (cusparse.csrgeam, cusparse.csrgeam2):
        near(dense(routine(upload(a), upload(b), 2, 3)), 2 * a + 3 * b, dtype, 1)


# The kernel follows from the products in a row, and then from its entries: from 16 to 8,192.
@case(dtype=TYPES, per_row=[2, 8, 50, 110, 230, 450, 900, 1900, 4000])
def products(dtype, per_row):
    a, b, d = thin(dtype, 24, 20, 4), thin(dtype, 20, 12_000, per_row), thin(dtype, 24, 12_000, 9)
    near(dense(cusparse.csrgemm(upload(a), upload(b))), wide(a) @ b, dtype, 9)
    got = cusparse.csrgemm2(upload(a), upload(b), upload(d), 2, 3)
    near(dense(got), 2 * wide(a) @ b + 3 * d, dtype, 9)


@case(dtype=TYPES, per_row=PER_ROW)
def conversions(dtype, per_row):
    a = thin(dtype, 140, 600, per_row)
    csr, csc, coo = (upload(a, form) for form in ("csr", "csc", "coo"))
    equal(cusparse.csr2dense(csr).get(), a)
    equal(cusparse.csc2dense(csc).get(), a)
    for matrix in (csr, csc, coo):
        equal(cusparse.sparseToDense(matrix).get(), a)
        assert_holds(cusparse.denseToSparse(by_columns(a), matrix.format), a)
    assert_holds(cusparse.dense2csr(by_columns(a)), a)
    assert_holds(cusparse.dense2csc(by_columns(a)), a)
    assert_holds(cusparse.csr2csc(csr), a)
    assert_holds(cusparse.csc2csr(csc), a)
    assert_holds(cusparse.coo2csr(coo), a)
    assert_holds(cusparse.csr2coo(csr, csr.data, csr.indices), a)
    a[::3, ::2] = 0
    rows, columns, _ = parts_of(coo)
    csr.data = cupy.array(a[rows, columns])
    assert_holds(cusparse.csr2csr_compress(csr, 0), a)


@case(dtype=TYPES, per_row=[1, 12, 100, 200, 1500])
def sorts(dtype, per_row):
    a = thin(dtype, 50, 2000, per_row)
    for form, sort in (
        ("csr", cusparse.csrsort),
        ("csc", cusparse.cscsort),
        ("coo", cusparse.coosort),
    ):
        matrix = upload(a, form, shuffled=True)
        sort(matrix)
        assert_holds(matrix, a)
    cusparse.coosort(matrix, "c")
    equal(parts_of(matrix)[1::-1], np.nonzero(a.T))
    equal(dense(matrix), a)


def dominant(dtype, n, per_row):
    return (thin(dtype, n, n, per_row) / (3 * per_row) + np.eye(n)).astype(dtype)


@case(dtype=TYPES, columns=[1, 9, 70, 140, 300, 600])
def triangular_systems(dtype, columns):
    for lower, transposed in ((True, False), (False, False), (True, True)):
        a, b = dominant(dtype, 90, 12), normal(dtype, 90, columns)
        a = np.tril(a) if lower else np.triu(a)
        want, x = np.linalg.solve(wide(a.T if transposed else a), 2 * b), by_columns(b)
        cusparse.csrsm2(upload(a), x, 2, lower, transa=transposed)
        near(x, want, dtype, 90)
        for form in ("csr", "coo"):
            got = cusparse.spsm(upload(a, form), by_columns(b), 2, lower, transa=transposed)
            near(got, want, dtype, 90)


@case(dtype=TYPES, longest_row=[9, 100, 200, 400, 900, 1100])
def incomplete_lu(dtype, longest_row):
    a = dominant(dtype, longest_row + 50, 4)
    a[-1, :longest_row] = normal(dtype, longest_row)
    matrix = upload(a)
    cusparse.csrilu02(matrix)
    factors = wide(dense(matrix))
    product = (np.tril(factors, -1) + np.eye(len(a))) @ np.triu(factors)
    near(product * (a != 0), a, dtype, 9)
