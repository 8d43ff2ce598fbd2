"""Products, factorisations and FFTs, which ROCm's libraries compute."""

from functools import partial

import numpy as np
import tensorflow as tf
from devices import BRAIN, COMPLEX, FLOATS, compare, determinism, normal, table
from rocmbuild_full import case

A, S = tf.linalg, tf.signal
TYPES = (np.float32, np.float64, *COMPLEX)
PRODUCTS = [(1, 300, 70), (70, 300, 1), (9, 10, 11), (130, 70, 150), (40, 1100, 33)]


def layouts(left, right):
    return [
        left @ right,
        tf.matmul(A.adjoint(left), right, adjoint_a=True),
        tf.matmul(left, A.matrix_transpose(right), transpose_b=True),
    ]


for name, (first, second) in {
    "matmul": ((), ()),
    "stacks": ((3,), (3,)),
    "broadcast": ((2, 1), (3,)),
}.items():
    shapes = [
        [(*first, rows, inner), (*second, inner, columns)] for rows, inner, columns in PRODUCTS
    ]
    table(
        {name: layouts},
        shapes if name == "matmul" else shapes[1:4],
        dtypes=(*FLOATS, BRAIN, *COMPLEX),
    )
table({"einsum": partial(tf.einsum, "abc,cbd->da")}, [[(20, 7, 30), (30, 7, 40)]], backward=True)


@case(activation=[tf.identity, tf.nn.relu, tf.tanh, tf.nn.gelu], dtype=FLOATS[:2])
def dense_in_a_graph(activation, dtype):
    """The graph's optimizer may fuse the three."""
    dense = tf.function(lambda x, w, b: activation(tf.nn.bias_add(x @ w, b)) * 2)
    compare(dense, *(normal(*shape, dtype=dtype) / 4 for shape in [(130, 70), (70, 150), [150]]))


@case()
def deterministic_product():
    with determinism(True):
        compare(layouts, normal(40, 1100), normal(1100, 33))


def regular(*shape, dtype):
    """Return well-conditioned matrices that need pivoting."""
    noise = normal(*shape, dtype=dtype) * 0.3 / shape[-1] ** 0.5
    return (np.eye(*shape[-2:]) + noise)[..., np.random.permutation(shape[-2]), :].astype(dtype)


def definite(matrices):
    return tf.matmul(matrices, matrices, adjoint_b=True)


def lu(matrices):
    factors, order = A.lu(matrices)
    return A.lu_reconstruct(factors, order)


def svd(matrices):
    values, left, right = A.svd(matrices)
    return values, tf.matmul(left * values[..., None, :], right, adjoint_b=True)


def triangles(matrices):
    triangle = A.cholesky(definite(matrices))
    sides = matrices[..., :5]
    return triangle, [A.triangular_solve(triangle, sides, adjoint=flag) for flag in (False, True)]


# rocSOLVER changes kernels at 64 rows, and TensorFlow calls it once for a stack of small matrices.
STACKS = [[(7, 7)], [(40, 5, 5)], [(2, 33, 33)], [(1, 70, 70)], [(3, 140, 140)]]
solvers = partial(table, dtypes=TYPES, make=regular, looser=5)
solvers({"solve": lambda x: A.solve(x, A.adjoint(x)[..., :3] + 1), "inv": A.inv}, STACKS)
solvers({"lu": lu, "cholesky": lambda x: A.cholesky(definite(x))}, [*STACKS, [(140, 140)]])
solvers({"triangles": triangles}, STACKS, dtypes=TYPES[:2])
solvers({"svd": svd}, [[(7, 7)], [(2, 40, 33)], [(20, 70)], [(3, 40, 1)]], dtypes=TYPES[:2])


@case()
def cholesky_of_an_indefinite_matrix_is_nan():
    """The CPU leaves its upper triangle unwritten."""
    matrices = np.eye(70, dtype="f") * np.float32([4, -1, 9])[:, None, None]
    compare(A.cholesky, matrices, reference=lambda x: A.band_part(A.cholesky(x), -1, 0))


# Powers of two, other radices, a prime, and lengths that take several kernels.
LENGTHS = [[(3, length)] for length in (16, 100, 127, 4096, 16384)]
table({"fft": lambda x: [S.fft(x), S.ifft(x)]}, LENGTHS, dtypes=COMPLEX)
table({"fft2d": lambda x: [S.fft2d(x), S.ifft2d(x)]}, [[(2, 64, 30)]], dtypes=COMPLEX)
table({"fft3d": lambda x: [S.fft3d(x), S.ifft3d(x)]}, [[(16, 9, 20)]], dtypes=COMPLEX)


def there_and_back(forward, backward):
    return lambda x: [forward(x), backward(forward(x))]


real = partial(table, dtypes=TYPES[:2])
real({"rfft": there_and_back(S.rfft, S.irfft)}, LENGTHS[:2] + LENGTHS[3:])
real({"rfft2d": there_and_back(S.rfft2d, S.irfft2d)}, [[(2, 64, 30)]])
real({"rfft3d": there_and_back(S.rfft3d, S.irfft3d)}, [[(16, 9, 20)]])
