"""Each routine of rocBLAS that CuPy calls, and our products in front of it."""

import cupy
import numpy as np
from cupy import cublas
from cupy_backends.cuda.libs import cublas as binding
from cupyx.scipy.linalg import solve_triangular
from matrices import TYPES, adjoint, near, normal, positive, wide
from rocmbuild_full import case, equal

# A dot product takes one block up to between 7,000 and 31,000 elements, by its type.
LENGTHS = [1, 1000, 5000, 40_000, 600_000]
# A matrix times a vector has other kernels for small, narrow and flat ones.
SHAPES = [(1, 1), (30, 17), (257, 300), (20_000, 3), (3, 20_000), (1100, 600)]
# Rows, columns and depth: around the tiles, one row or column, and sums that are split.
PRODUCTS = [(1, 1, 1), (31, 33, 7), (64, 64, 64), (130, 257, 65), (300, 1, 700), (1, 300, 700)]
PRODUCTS += [(500, 4, 300), (12, 500, 300), (7, 5, 20_000), (60, 70, 3000), (520, 390, 40)]
OPERATIONS = {"N": lambda a: a, "T": np.transpose, "H": adjoint}


def upload(*arrays):
    return [cupy.array(array) for array in arrays]


def operand(dtype, operation, rows, columns):
    """Return a matrix on the GPU, and what the operation makes of it on the host."""
    a = normal(dtype, *((rows, columns) if operation == "N" else (columns, rows)))
    return cupy.array(np.asfortranarray(a)), OPERATIONS[operation](wide(a))


@case(dtype=TYPES, n=LENGTHS)
def vectors(dtype, n):
    x, y = normal(dtype, n) + 1, normal(dtype, n) + 1
    gx, gy = upload(x, y)
    x, y = wide(x), wide(y)
    sizes = abs(x.real) + abs(x.imag)
    for routine, place in ((cublas.iamax, sizes.argmax()), (cublas.iamin, sizes.argmin())):
        near(sizes[int(routine(gx)) - 1], sizes[place], dtype)
    near(cublas.asum(gx), sizes.sum(), dtype)
    near(cublas.nrm2(gx), np.linalg.norm(x), dtype)
    if dtype in "fd":
        near(cublas.dot(gx, gy), x @ y, dtype)
    else:
        near(cublas.dotu(gx, gy), x @ y, dtype, 9)
        near(cublas.dotc(gx, gy), x.conj() @ y, dtype, 9)
    cublas.axpy(0.5, gx, gy)
    near(gy, 0.5 * x + y, dtype, 1)
    cublas.scal(3, gx)
    near(gx, 3 * x, dtype, 1)


@case(dtype=TYPES, shape=SHAPES)
def gemv(dtype, shape):
    for operation in OPERATIONS:
        ga, a = operand(dtype, operation, *shape)
        x, y = normal(dtype, shape[1]), normal(dtype, shape[0])
        gx, gy = upload(x, y)
        cublas.gemv(operation, 2, ga, gx, 0.5, gy)
        near(gy, 2 * a @ x + 0.5 * y, dtype, shape[1])


@case(dtype=TYPES, shape=SHAPES)
def ger_geam_and_dgmm(dtype, shape):
    x, y = normal(dtype, shape[0]), normal(dtype, shape[1])
    gx, gy = upload(x, y)
    for routine, other in ((cublas.geru, y), (cublas.gerc, y.conj())):
        ga, a = operand(dtype, "N", *shape)
        routine(2, gx, gy, ga)
        near(ga, a + 2 * np.outer(x, other), dtype, 1)
    for first, second, beta in (("N", "N", 3), ("T", "H", 3), ("N", "T", 0)):
        (ga, a), (gb, b) = operand(dtype, first, *shape), operand(dtype, second, *shape)
        near(cublas.geam(first, second, 2, ga, beta, gb), 2 * a + beta * b, dtype, 1)
    near(cublas.dgmm("L", ga, gx), x[:, None] * a, dtype, 1)
    near(cublas.dgmm("R", ga, gy), a * y, dtype, 1)


@case(dtype="fd", n=[5, 700], lower=[False, True])
def sbmv(dtype, n, lower):
    k, x, y = 3, normal(dtype, n), normal(dtype, n)
    band, a = normal(dtype, k + 1, n), np.zeros((n, n))
    for offset in range(k + 1):
        diagonal = band[offset, : n - offset] if lower else band[k - offset, offset:]
        a += np.diag(diagonal, offset) + (np.diag(diagonal, -offset) if offset else 0)
    gband, gx, gy = upload(np.asfortranarray(band), x, y)
    near(cublas.sbmv(k, 2, gband, gx, 3, gy, lower), 2 * a @ x + 3 * y, dtype, 7)


@case(dtype=TYPES, shape=[(5, 3), (70, 33), (130, 600)], operation="NT")
def syrk(dtype, shape, operation):
    ga, a = operand(dtype, operation, *shape)
    near(cublas.syrk(operation, ga), np.triu(a @ a.T), dtype, shape[1])
    near(cublas.syrk(operation, ga, lower=True), np.tril(a @ a.T), dtype, shape[1])


@case(dtype=TYPES, sizes=PRODUCTS)
def gemm(dtype, sizes):
    m, n, k = sizes
    for first, second in ("NN", "NT", "TN", "HH"):
        (ga, a), (gb, b) = operand(dtype, first, m, k), operand(dtype, second, k, n)
        gc, c = operand(dtype, "N", m, n)
        near(cublas.gemm(first, second, ga, gb, gc, 2, 0.5), 2 * a @ b + 0.5 * c, dtype, 9 + k)


def among_nans(dtype, operation, rows, columns):
    """Return an operand as `operand` does, but as a block of a matrix that is otherwise NaN."""
    block, values = operand(dtype, operation, rows, columns)
    whole = cupy.full([size + 19 for size in block.shape], np.nan, dtype, order="F")
    whole[1:-18, 1:-18] = block
    return whole[1:-18, 1:-18], values


# rocSOLVER multiplies blocks of one matrix, and Tensile's assembly loads beyond their edges.
@case(dtype=TYPES, sizes=[(1, 2, 3), (3, 70, 1), (117, 117, 13), (97, 130, 33), (260, 259, 71)])
def gemm_ignores_what_surrounds_its_blocks(dtype, sizes):
    m, n, k = sizes
    name = dict(zip(TYPES, "sdcz", strict=True))[dtype] + "gemm"
    handle, factor = cupy.cuda.device.get_cublas_handle(), np.ones(1, dtype)
    for first, second in ("NN", "NT", "TN", "TT"):
        (ga, a), (gb, b) = among_nans(dtype, first, m, k), among_nans(dtype, second, k, n)
        gc, c = among_nans(dtype, "N", m, n)
        pointers = cupy.array([block.data.ptr for block in (ga, gb, gc)], np.uint64)
        lda, ldb, ldc = (block.strides[1] // block.itemsize for block in (ga, gb, gc))
        start = (handle, "NT".index(first), "NT".index(second), m, n, k, factor.ctypes.data)
        for suffix, arrays, count in (("", (ga, gb, gc), ()), ("Batched", pointers, (1,))):
            pa, pb, pc = (array.data.ptr for array in arrays)
            multiply = getattr(binding, name + suffix)
            multiply(*start, pa, lda, pb, ldb, factor.ctypes.data, pc, ldc, *count)
        near(gc, 2 * a @ b + c, dtype, 9 + k)


@case(dtype="efdFD", sizes=PRODUCTS)
def matmul(dtype, sizes):
    m, n, k = sizes
    for batch in ((), (3,)):
        a, b = normal(dtype, *batch, m, k), normal(dtype, *batch, k, n)
        near(cupy.matmul(*upload(a, b)), wide(a) @ wide(b), dtype, 9 + k)


@case(dtype="efdFD")
def broadcast_matmul(dtype):
    a, b = normal(dtype, 4, 1, 33, 65), normal(dtype, 3, 65, 70)
    # The second takes arrays of pointers, where the first copies the operands.
    for multiply in (cupy.matmul, cupy._core.matmul):
        near(multiply(*upload(a, b)), wide(a) @ wide(b), dtype)


@case()
def a_large_product_of_whole_numbers_is_exact():
    a, b = np.random.randint(-9, 9, (2, 1030, 1030)).astype("f")
    equal(cupy.matmul(*upload(a, b)).get(), a @ b)


# Substitution serves one column or up to 64 rows; beyond that, blocks of 128 are inverted.
@case(dtype=TYPES, sizes=[(3, 2), (32, 40), (64, 9), (65, 70), (128, 5), (300, 1), (300, 140)])
def trsm(dtype, sizes):
    n, columns = sizes
    for lower, operation in ((True, "N"), (False, "N"), (True, "T"), (False, "H")):
        a, b = positive(dtype, n), normal(dtype, n, columns)
        a = np.tril(a) if lower else np.triu(a)
        got = solve_triangular(*upload(a, b), trans="NTH".index(operation), lower=lower)
        near(got, np.linalg.solve(OPERATIONS[operation](wide(a)), b), dtype)
