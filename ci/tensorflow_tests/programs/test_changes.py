"""What the recipe adds to AMD's wheel, or changes in it."""

import tempfile

import numpy as np
import tensorflow as tf
from absl.testing import parameterized
from devices import assert_close, compare, normal, on, with_gradients

TYPES = [np.float16, np.float32, np.float64]


def xla(function):
    return tf.function(function, jit_compile=True)


def convolve(images, filters):
    return tf.nn.conv2d(images, filters, 2, "SAME")


class ForkTest(tf.test.TestCase, parameterized.TestCase):
    @parameterized.parameters(TYPES)
    def test_gelu(self, dtype):
        features = 3 * normal(3001, dtype=dtype)
        standard = with_gradients(lambda x: tf.nn.gelu(x, approximate=True))
        fork = with_gradients(lambda x: tf.raw_ops.Gelu(features=x))
        wanted = on("CPU:0", standard, features.astype(np.float64))
        for one, other in zip(on("GPU:0", fork, features), wanted, strict=True):
            assert_close(one, other)

    @parameterized.product(dtype=TYPES, size=[40000, 40001], seed=[0, 7])
    def test_dropout(self, dtype, size, seed):
        def drop(x):
            with tf.GradientTape() as tape:
                tape.watch(x)
                options = {"noise_shape": [size], "seed1": seed, "seed2": 0}
                kept, mask = tf.raw_ops.Dropout(input=x, rate=tf.constant(0.25, x.dtype), **options)
            return kept, mask, tape.gradient(kept, x)

        inputs = normal(size, dtype=dtype)
        kept, mask, gradient = on("GPU:0", drop, inputs)
        self.assertNear(mask.numpy().mean(), 0.75, 0.01)
        # The host code passes the scale as a float.
        factors = mask.numpy() * np.float32(1 / 0.75)
        assert_close(kept, inputs * factors)
        assert_close(gradient, factors)

    def test_a_graph_multiplies_and_adds(self):
        compare(tf.function(lambda a, b: tf.nn.relu(a * b + a)), normal(3000), normal(2, 3000))

    def test_a_float64_convolution_runs_on_the_cpu(self):
        arrays = normal(2, 7, 7, 3, dtype=np.float64), normal(3, 3, 3, 2, dtype=np.float64)
        wanted = on("CPU:0", with_gradients(convolve), *arrays)
        tf.config.set_soft_device_placement(True)
        found = tf.nest.flatten(with_gradients(convolve)(*map(tf.constant, arrays)))
        self.assertAllClose(found, wanted)
        options = {"strides": [1] * 4, "padding": "SAME"}
        general = tf.raw_ops.Conv(input=arrays[0], filter=arrays[1], **options)
        self.assertAllClose(general, tf.nn.conv2d(*arrays, **options))
        with self.assertRaisesOpError(""):
            on("GPU:0", xla(convolve), *arrays)

    def test_the_profiler_records_the_host(self):
        with tempfile.TemporaryDirectory() as folder:
            with tf.profiler.experimental.Profile(folder):
                compare(tf.matmul, normal(9, 9), normal(9, 9))
            self.assertNotEmpty(tf.io.gfile.glob(f"{folder}/plugins/profile/*/*.pb"))


class FixedCompilerTest(tf.test.TestCase, parameterized.TestCase):
    """Faults of patches/llvm-*, which the LLVM inside the wheel has too."""

    def check(self, function, *arrays):
        compare(function, *arrays, on_gpu=xla(function))

    def test_lost_clamp(self):
        numbers = np.arange(2000, dtype=np.uint32)
        self.check(lambda x: tf.maximum(x, 1000) - 1000, numbers)

    def test_float_quotient(self):
        random = np.random.default_rng(0)
        a, b = random.integers(2**61, 2**62, 3000), random.integers(2**33, 2**36, 3000)
        shift = tf.bitwise.right_shift
        self.check(lambda a, b: tf.truncatediv(shift(a, 33), shift(b, 33)), a, b)

    def test_zero_sign(self):
        (found,) = on("GPU:0", xla(lambda x: 0.0 - x), np.zeros(4, np.float32))
        self.assertAllEqual(np.signbit(found), [False] * 4)

    def test_convolution(self):
        self.check(with_gradients(convolve), normal(2, 9, 8, 3), normal(3, 2, 3, 4))

    def test_reductions(self):
        self.check(lambda x: (tf.nn.softmax(x), tf.reduce_sum(x, 0), tf.sort(x)), normal(70, 300))


if __name__ == "__main__":
    tf.test.main()
