"""Compares with the CPU, at real sizes, the kernels that TensorFlow's own tests hardly reach."""

import numpy as np
import tensorflow as tf
from absl.testing import parameterized
from devices import assert_close, compare, normal, on
from tensorflow.python.ops.linalg.sparse import sparse_csr_matrix_ops as csr

RANDOM = np.random.default_rng(0)


def sparse(shape, density):
    """Return the indices, values and shape of a random sparse tensor."""
    indices = np.argwhere(RANDOM.random(shape) < density)
    return indices, normal(len(indices)), np.array(shape)


def boxes(count):
    corners = RANDOM.random((count, 2), np.float32) * 200
    return np.hstack([corners, corners + 4 + RANDOM.random((count, 2), np.float32) * 40])


def distinct(*shape):
    return RANDOM.permutation(np.prod(shape)).reshape(shape).astype(np.float32) / np.prod(shape)


class OwnKernelsTest(tf.test.TestCase, parameterized.TestCase):
    def test_fill_empty_rows(self):
        def fill(indices, values, shape):
            return tf.raw_ops.SparseFillEmptyRows(
                indices=indices, values=values, dense_shape=shape, default_value=7.0
            )

        compare(fill, *sparse((3000, 50), 0.02))

    @parameterized.product(dtype=[np.float32, np.float16], layout=["NHWC", "NCHW"])
    def test_batch_norm_with_relu(self, dtype, layout):
        def normalize(images, scale, offset, mean, variance):
            result, _, _ = tf.compat.v1.nn.fused_batch_norm(
                images, scale, offset, mean, variance, data_format=layout, is_training=False
            )
            return tf.nn.relu(result) * 2

        scale, offset, mean, variance = normal(4, 24)
        arrays = normal(4, 24, 24, 24, dtype=dtype), scale, offset, mean, variance**2 + 0.1
        compare(normalize, *arrays, on_gpu=tf.function(normalize))

    def test_non_max_suppression(self):
        compare(lambda *a: tf.image.non_max_suppression(*a, 900, 0.4), boxes(1500), distinct(1500))

    def test_box_proposals(self):
        """The CPU lacks this operation, so its steps are written out."""
        anchors, scores = boxes(16 * 16 * 6), distinct(1, 16, 16, 6)
        deltas = normal(len(anchors), 4) / 10
        sizes = anchors[:, 2:] - anchors[:, :2]
        centres = anchors[:, :2] + sizes * (0.5 + deltas[:, :2])
        half = sizes * np.exp(deltas[:, 2:]) / 2
        moved = np.hstack([centres - half, centres + half]).clip(0, 256)
        (best,) = on(
            "CPU:0", lambda *a: tf.image.non_max_suppression(*a, 300, 0.5), moved, scores.ravel()
        )

        def propose(*arrays):
            return tf.image.generate_bounding_box_proposals(*arrays, 0.5, len(anchors), 1.0, 300)

        image = np.float32([[256, 256, 1, 256, 256]])
        arrays = scores, deltas.reshape(1, 16, 16, 24), image, anchors.reshape(16, 16, 24)
        found, found_scores = on("GPU:0", propose, *arrays)
        assert_close(found_scores[0], scores.ravel()[best])
        assert_close(found[0], moved[best])

    @parameterized.parameters(True, False)
    def test_resize_nearest(self, centred):
        def resize(images):
            options = {"size": [71, 50], "half_pixel_centers": centred}
            larger = tf.raw_ops.ResizeNearestNeighbor(images=images, **options)
            options["size"] = [40, 33]
            return larger, tf.raw_ops.ResizeNearestNeighborGrad(grads=larger, **options)

        compare(resize, normal(3, 40, 33, 5))

    def test_cholesky(self):
        factors = normal(3, 70, 70)
        compare(tf.linalg.cholesky, factors @ factors.swapaxes(1, 2) + 70 * np.eye(70, dtype="f"))

    def test_cholesky_of_an_indefinite_matrix_is_nan(self):
        matrices = np.eye(70, dtype="f") * np.float32([4, -1, 9])[:, None, None]
        compare(tf.linalg.cholesky, matrices)

    @parameterized.parameters(np.uint8, np.int16, np.int32, np.int64)
    def test_population_count(self, dtype):
        values = RANDOM.integers(np.iinfo(dtype).min, np.iinfo(dtype).max, 20000, dtype)
        compare(lambda x: tf.raw_ops.PopulationCount(x=x), values)

    @parameterized.parameters([(90, 70)], [(3, 90, 70)])
    def test_csr_matrices(self, shape):
        def use(indices, values, dense_shape, dense):
            matrix = csr.sparse_tensor_to_csr_sparse_matrix(indices, values, dense_shape)
            softmax = csr.sparse_matrix_softmax(matrix, tf.float32)
            back = csr.csr_sparse_matrix_to_sparse_tensor(matrix, tf.float32)
            product = csr.sparse_matrix_mat_mul(matrix, dense)
            return back, product, csr.csr_sparse_matrix_to_dense(softmax, tf.float32)

        indices, values, dense_shape = sparse(shape, 0.3)
        dense = normal(*shape[:-2], 70, 20)
        back_indices, back_values, _, product, softmax = on(
            "GPU:0", use, indices, values, dense_shape, dense
        )
        matrix, powers = np.zeros((2, *shape), np.float32)
        matrix[tuple(indices.T)], powers[tuple(indices.T)] = values, np.exp(values)
        assert_close(back_indices, indices)
        assert_close(back_values, values)
        assert_close(product, matrix @ dense)
        assert_close(softmax, powers / powers.sum(-1, keepdims=True))

    def test_stateless_gamma(self):
        def sample(alpha):
            return tf.random.stateless_gamma([2000, 3], [1, 2], alpha, dtype=tf.float64)

        compare(sample, np.float64([0.5, 1, 4]))

    @parameterized.parameters(np.int8, np.int32, np.int64)
    def test_hash_of_integers(self, dtype):
        def hash_of(values):
            return tf.strings.to_hash_bucket_fast(tf.as_string(values), 1000) + 1

        values = RANDOM.integers(np.iinfo(dtype).min, np.iinfo(dtype).max, 5000, dtype)
        (wanted,) = on("CPU:0", hash_of, values)
        # Only the graph's optimizer makes this kernel's operation, out of two for the CPU.
        tf.config.set_soft_device_placement(True)
        assert_close(tf.function(hash_of)(tf.constant(values)), wanted)

    def test_transpose_of_many_axes(self):
        values = (normal(2, 3, 2, 3, 4, 2, 3, 2, 5) * (1 + 2j)).astype(np.complex64)
        compare(lambda x: tf.transpose(x, [8, 1, 6, 3, 0, 5, 2, 7, 4], conjugate=True), values)


if __name__ == "__main__":
    tf.test.main()
