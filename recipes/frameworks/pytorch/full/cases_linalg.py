"""Products, factorisations and transforms: the routines of rocBLAS, rocSOLVER and rocFFT."""

from functools import partial

import torch
from both import BRAIN, COMPLEX, DOUBLE, FLOAT, HALF, WIDE_COMPLEX, add_table, name_of, on_both
from rocmbuild_full import add, case, equal
from torch import fft, linalg

TYPES = (FLOAT, DOUBLE, COMPLEX, WIDE_COMPLEX)
# Rows, inner length and columns.
PRODUCTS = [(1, 1, 1), (3, 5, 7), (64, 64, 64), (65, 33, 129), (9, 3000, 5), (260, 70, 300)]
# rocSOLVER has other kernels for few rows and for up to a wave, and works in blocks of 32 to 128.
# Stacks were solved wrongly from 65 rows, and from 5 where a wave has 32 lanes.
ORDERS = (2, 5, 16, 32, 33, 41, 48, 55, 64, 65, 100, 130, 257)
FEW_ORDERS = (3, 20, 33, 70, 140)
# Lengths of each radix, primes for Bluestein's method, and those that take several kernels.
LENGTHS = [(3, length) for length in (8, 60, 77, 127, 1024, 4096, 8192, 10_000)]


def layouts(left, right):
    """Multiply with either factor stored by rows and by columns."""
    lefts, rights = ([factor, factor.mT.contiguous().mT] for factor in (left, right))
    return [first @ second for first in lefts for second in rights]


def with_vector(matrix):
    return [
        matrix @ matrix[0],
        matrix[:, 0] @ matrix,
        torch.addmv(matrix[:, 0], matrix, matrix[0], beta=2, alpha=0.5),
    ]


def dots(left, right):
    return [left.dot(left), left.vdot(left + right / 4), left[::2].dot(left[::2])]


table = partial(add_table, dtypes=(*TYPES, HALF, BRAIN), backward=False)
table({"mm": layouts}, [[(rows, inner), (inner, columns)] for rows, inner, columns in PRODUCTS])
table(
    {"bmm": layouts},
    [[(3, rows, inner), (3, inner, columns)] for rows, inner, columns in PRODUCTS[:-1]],
)
table({"addmm": partial(torch.addmm, beta=0.5, alpha=2)}, [[(70,), (33, 20), (20, 70)]])
table(
    {"baddbmm": partial(torch.baddbmm, beta=0.5, alpha=2)},
    [[(2, 33, 70), (2, 33, 20), (2, 20, 70)]],
)
table({"mv": with_vector}, [(3, 5), (64, 64), (130, 70), (5, 9000), (9000, 5), (600, 700)])
table({"dot": dots}, [[(length,)] * 2 for length in (5, 1025, 20_000)])
table({"long_dot": dots}, [[(300_001,)] * 2], dtypes=TYPES, looser=10)


def regular(batch, order, dtype):
    """Return well-conditioned matrices with a determinant near 1 in size, which need pivoting."""
    noise = torch.randn(batch, order, order, dtype=dtype) * 0.3 / order**0.5
    return torch.stack([rows[torch.randperm(order)] for rows in torch.eye(order) + noise])


def sides(matrices, count=3):
    return matrices.mT[..., :count] + 1


def tall(matrices):
    return torch.cat([matrices, matrices[:, :3] / 2], 1)


def definite(matrices):
    return matrices @ matrices.mH


def identity(columns):
    return columns.mH @ columns


def solve(matrices):
    return [linalg.solve(matrices, sides(matrices, count)) for count in (1, 3, 12)]


def lu(matrices):
    return [linalg.lu(given) for given in (matrices, tall(matrices), tall(matrices).mT)]


def lu_solve(matrices):
    return linalg.lu_solve(*linalg.lu_factor(matrices), sides(matrices, 2), adjoint=True)


def triangular(matrices):
    unit = matrices / 4 + torch.eye(matrices.shape[-1]).to(matrices)
    upper = linalg.solve_triangular(unit.triu(), sides(matrices, 70), upper=True)
    return [
        upper,
        linalg.solve_triangular(
            unit.tril().mH, sides(matrices).mT, upper=True, left=False, unitriangular=True
        ),
        linalg.solve_triangular(unit.tril(), sides(matrices, 1), upper=False),
    ]


def cholesky(matrices):
    lower, upper = (linalg.cholesky(definite(matrices), upper=flag) for flag in (False, True))
    solved = [torch.cholesky_solve(sides(matrices, count), lower) for count in (1, 3)]
    return [lower, upper, solved, torch.cholesky_inverse(upper, upper=True)]


def qr(matrices):
    """Return what does not depend on the signs that a factorisation may choose."""
    orthogonal, upper = linalg.qr(tall(matrices))
    applied = torch.ormqr(*torch.geqrf(tall(matrices)), tall(matrices), transpose=True)
    return [orthogonal @ upper, identity(orthogonal), upper.abs(), applied.abs()]


def least_squares(matrices):
    systems = (tall(matrices), tall(matrices).mT)
    return [linalg.lstsq(system, system[..., :2] + 1, driver="gels").solution for system in systems]


def eigh(matrices):
    hermitian = matrices + matrices.mH
    values, vectors = linalg.eigh(hermitian)
    return [
        values,
        vectors * values[:, None] @ vectors.mH,
        identity(vectors),
        linalg.eigvalsh(hermitian, "U"),
    ]


def svd(matrices):
    left, values, right = linalg.svd(tall(matrices), full_matrices=False)
    return [
        values,
        left * values[:, None] @ right,
        identity(left),
        linalg.svdvals(tall(matrices).mT),
    ]


def eig(matrices):
    values, vectors = linalg.eig(matrices)
    return [values.abs().sort().values, vectors * values[:, None] @ linalg.inv(vectors)]


def ldl(matrices):
    return linalg.ldl_factor(matrices + matrices.mT)


def at_each_order(function, orders, batches, dtype):
    torch.manual_seed(0)
    for order in orders:
        for batch in batches:
            on_both(function, regular(batch, order, dtype), backward=False, looser=10)


def add_solvers(functions, orders, batches, dtypes=TYPES):
    for function in functions:
        for dtype in dtypes:
            name = f"{function.__name__.replace('linalg_', '')}[{name_of(dtype)}-to-{orders[-1]}]"
            add(name, partial(at_each_order, function, orders, batches, dtype))


# PyTorch calls other routines for a stack than for a single matrix.
add_solvers([solve, linalg.inv, linalg.det], ORDERS, (1, 6), (FLOAT, DOUBLE))
add_solvers([solve, linalg.inv, linalg.det], FEW_ORDERS, (1, 3), (COMPLEX, WIDE_COMPLEX))
add_solvers([lu, lu_solve, cholesky, qr, least_squares], FEW_ORDERS, (1, 3))
add_solvers([triangular], FEW_ORDERS, (1, 9))
add_solvers([solve, triangular], (520,), (1,), (FLOAT,))
add_solvers([eigh, svd], FEW_ORDERS[:-1], (2,))
add_solvers([eig], (3, 20), (2,))
add_solvers([ldl], FEW_ORDERS, (1,), (DOUBLE, WIDE_COMPLEX))
add_solvers([ldl], FEW_ORDERS[:2], (1,), (FLOAT, COMPLEX))
add_solvers([linalg.matrix_exp], (3, 33), (2,), (FLOAT, WIDE_COMPLEX))


@case(order=[4, 70])
def singular_matrices(order):
    matrices = torch.eye(order).repeat(3, 1, 1)
    matrices[1, 2, 2] = 0
    for function in (linalg.lu_factor_ex, linalg.cholesky_ex):
        equal(function(matrices.cuda()).info.tolist(), [0, 3, 0])


# rocFFT compiles most kernels at run time, so only floats get every length.
transforms = partial(add_table, backward=False)
transforms({"fft": lambda rows: [fft.fft(rows), fft.ifft(rows)]}, LENGTHS, (COMPLEX,))
transforms({"fft": fft.fft}, [(3, 60), (3, 127), (1, 8192)], (WIDE_COMPLEX,))
transforms(
    {"real_fft": lambda rows: [fft.fft(rows), fft.irfft(fft.rfft(rows), rows.shape[1])]},
    [(3, 77), (3, 400), (2, 16_384)],
)
transforms({"real_fft": lambda rows: fft.irfft(fft.rfft(rows) * 2)}, [(3, 60)], (DOUBLE,))
transforms({"fft_of_columns": partial(fft.fft, dim=0)}, [(60, 5)], (COMPLEX,))
transforms({"fftn": fft.fftn}, [(16, 32), (100, 200), (8, 12, 10)], (COMPLEX,))
transforms(
    {"real_fftn": lambda values: [fft.rfftn(values), fft.irfftn(fft.rfftn(values))]},
    [(64, 64), (8, 12, 10)],
)
