"""Sparse tensors, and matrices in CSR."""

import numpy as np
import tensorflow as tf
from devices import COMPLEX, agree, compare, normal, on
from rocmbuild_full import case
from tensorflow.python.ops.linalg.sparse import sparse_csr_matrix_ops as csr

RAW = tf.raw_ops
TYPES = (np.float32, np.float64, *COMPLEX)


def sparse(shape, density, dtype=np.float32):
    """Return the indices, values and shape of a random sparse tensor."""
    indices = np.argwhere(np.random.random(shape) < density)
    return indices, normal(len(indices), dtype=dtype), np.array(shape)


def dense(indices, values, shape):
    matrix = np.zeros(shape, values.dtype)
    matrix[tuple(indices.T)] = values
    return matrix


def slice_and_gradient(tensor):
    part = tf.sparse.slice(tensor, [5, 3], [20, 30])
    return part, RAW.SparseSliceGrad(
        backprop_val_grad=part.values,
        input_indices=tensor.indices,
        input_start=tf.constant([5, 3], tf.int64),
        output_indices=part.indices,
    )


def fill_and_gradient(tensor):
    filled = RAW.SparseFillEmptyRows(
        indices=tensor.indices[::-1],
        values=tensor.values,
        dense_shape=tensor.dense_shape,
        default_value=7.0,
    )
    return filled, RAW.SparseFillEmptyRowsGrad(reverse_index_map=filled[3], grad_values=filled[1])


OPERATIONS = {
    "to_dense": lambda x: tf.sparse.to_dense(x, 3),
    "reorder": lambda x: tf.sparse.transpose(x),
    "reshape": lambda x: tf.sparse.reshape(x, [-1, 5, 2]),
    "concat": lambda x: [tf.sparse.concat(axis, [x, x]) for axis in (0, 1)],
    "split": lambda x: tf.sparse.split(x, 3, 1),
    "slice": slice_and_gradient,
    "fill_empty_rows": fill_and_gradient,
    "product": lambda x: tf.sparse.sparse_dense_matmul(x, tf.reshape(tf.range(350.0), [50, 7])),
}


@case(operation=OPERATIONS, kind=[(30, 0.1), (3000, 0.02), (3000, 0.5)])
def tensors(operation, kind):
    rows, density = kind
    compare(lambda *parts: operation(tf.SparseTensor(*parts)), *sparse((rows, 50), density))


def check_csr(function, wanted, *tensors, others=()):
    """Run the function on the tensors as CSR matrices, and then the other arrays."""

    def run(*arrays):
        matrices = [csr.sparse_tensor_to_csr_sparse_matrix(*tensor) for tensor in tensors]
        result = function(*matrices, *arrays)
        if result.dtype == tf.variant:
            return csr.csr_sparse_matrix_to_dense(result, tensors[0][1].dtype)
        return result

    agree(on("GPU:0", run, *others)[0], wanted)


SHAPES = [(90, 70), (3, 90, 70)]


@case(shape=SHAPES, dtype=TYPES)
def csr_conversions(shape, dtype):
    tensor = sparse(shape, 0.3, dtype)
    matrix = dense(*tensor)
    check_csr(lambda x: csr.csr_sparse_matrix_to_sparse_tensor(x, dtype).indices, tensor[0], tensor)
    check_csr(
        lambda _, x: csr.dense_to_csr_sparse_matrix(x, tensor[0]), matrix, tensor, others=[matrix]
    )
    transposed = matrix.swapaxes(-1, -2).conj()
    check_csr(lambda x: csr.sparse_matrix_transpose(x, dtype, conjugate=True), transposed, tensor)


@case(shape=SHAPES, dtype=TYPES, columns=[1, 20], density=[0.03, 0.9])
def csr_times_dense(shape, dtype, columns, density):
    tensor, factor = sparse(shape, density, dtype), normal(*shape[:-2], 70, columns, dtype=dtype)
    check_csr(csr.sparse_matrix_mat_mul, dense(*tensor) @ factor, tensor, others=[factor])


@case(shape=SHAPES, dtype=TYPES, density=[0.03, 0.4])
def csr_with_csr(shape, dtype, density):
    left, right = sparse(shape, density, dtype), sparse(shape, density, dtype)
    a, b, two, three = dense(*left), dense(*right), dtype(2), dtype(3)
    if dtype not in COMPLEX:
        check_csr(lambda x, y: csr.sparse_matrix_add(x, y, two, three), 2 * a + 3 * b, left, right)
    check_csr(
        lambda x, y: csr.sparse_matrix_sparse_mat_mul(x, y, dtype, transpose_b=True),
        a @ b.swapaxes(-1, -2),
        left,
        right,
    )


@case(dtype=TYPES)
def csr_times_numbers(dtype):
    tensor, factors = sparse(SHAPES[1], 0.3, dtype), normal(3, 1, 1, dtype=dtype)
    check_csr(csr.sparse_matrix_mul, dense(*tensor) * factors, tensor, others=[factors])


@case(shape=SHAPES, dtype=TYPES[:2])
def csr_softmax(shape, dtype):
    indices, values, _ = tensor = sparse(shape, 0.3, dtype)
    powers = dense(indices, np.exp(values), shape)
    softmax = powers / powers.sum(-1, keepdims=True)
    check_csr(lambda x: csr.sparse_matrix_softmax(x, dtype), softmax, tensor)
    slope = dense(*tensor)
    check_csr(
        lambda x: csr.sparse_matrix_softmax_grad(csr.sparse_matrix_softmax(x, dtype), x, dtype),
        softmax * (slope - (slope * softmax).sum(-1, keepdims=True)),
        tensor,
    )
