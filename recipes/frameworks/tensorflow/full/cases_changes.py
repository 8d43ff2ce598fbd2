"""What the recipe adds to AMD's wheel, or changes in it."""

import numpy as np
import tensorflow as tf
from devices import FLOATS, agree, compare, normal, on, with_gradients
from rocmbuild_full import case, close, equal, expect


def convolve(images, filters):
    return tf.nn.conv2d(images, filters, 2, "SAME")


@case(dtype=FLOATS)
def gelu(dtype):
    compare(
        with_gradients(lambda x: tf.raw_ops.Gelu(features=x)),
        3 * normal(3001, dtype=dtype),
        reference=with_gradients(lambda x: tf.nn.gelu(x, approximate=True)),
        looser=100 if dtype is np.float64 else 1,
    )


@case(dtype=FLOATS, size=[40000, 40001], seed=[0, 7])
def dropout(dtype, size, seed):
    def drop(x):
        with tf.GradientTape() as tape:
            tape.watch(x)
            options = {"noise_shape": [size], "seed1": seed, "seed2": 0}
            kept, mask = tf.raw_ops.Dropout(input=x, rate=tf.constant(0.25, x.dtype), **options)
        return kept, mask, tape.gradient(kept, x)

    inputs = normal(size, dtype=dtype)
    kept, mask, gradient = on("GPU:0", drop, inputs)
    close(mask.mean(), 0.75, atol=0.015)
    # The host code passes the scale as a float.
    factors = mask * np.float32(1 / 0.75)
    agree(kept, inputs * factors)
    agree(gradient, factors)


@case()
def a_graph_multiplies_and_adds():
    compare(tf.function(lambda a, b: tf.nn.relu(a * b + a)), normal(3000), normal(2, 3000))


@case()
def a_float64_convolution_runs_on_the_cpu():
    arrays = normal(2, 7, 7, 3, dtype=np.float64), normal(3, 3, 3, 2, dtype=np.float64)
    wanted = on("CPU:0", with_gradients(convolve), *arrays)
    tf.config.set_soft_device_placement(True)
    close(tf.nest.flatten(with_gradients(convolve)(*map(tf.constant, arrays))), wanted)
    options = {"strides": [1] * 4, "padding": "SAME"}
    general = tf.raw_ops.Conv(input=arrays[0], filter=arrays[1], **options)
    close(general, tf.nn.conv2d(*arrays, **options))
    with np.testing.assert_raises(tf.errors.OpError):
        on("GPU:0", tf.function(convolve, jit_compile=True), *arrays)


@case()
def the_profiler_records_the_host():
    with tf.profiler.experimental.Profile("profile"):
        compare(tf.matmul, normal(9, 9), normal(9, 9))
    expect(tf.io.gfile.glob("profile/plugins/profile/*/*.pb"), "It wrote no profile.")


@case(dtype=[np.int8, np.int32, np.int64])
def hash_of_integers(dtype):
    def hash_of(values):
        return tf.strings.to_hash_bucket_fast(tf.as_string(values), 1000) + 1

    values = np.random.randint(np.iinfo(dtype).min, np.iinfo(dtype).max, 5000, dtype)
    (wanted,) = on("CPU:0", hash_of, values)
    # Only the graph's optimizer makes this kernel's operation, out of two for the CPU.
    tf.config.set_soft_device_placement(True)
    equal(tf.function(hash_of)(tf.constant(values)), wanted)
