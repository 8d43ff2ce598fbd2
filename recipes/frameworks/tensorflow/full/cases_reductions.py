"""Reductions, scans, sorts and counts, on both sides of each change of kernel."""

from functools import partial

import numpy as np
import tensorflow as tf
from devices import BRAIN, FLOATS, compare, distinct, normal, table
from rocmbuild_full import case

# By the axes that are reduced. The limits are those of reduction_gpu_kernels.cu.h.
SHAPES = {
    None: [(33,), (4096,), (4097,), (262_145,)],
    1: [(70, 31), (9, 1023), (9, 1024), (3, 9000), (5, 300, 7), (40, 20, 900)],
    0: [(5, 16), (5000, 3), (20, 17), (900, 100), (30, 4096), (9, 4097)],
    (0, 2): [(9, 20, 70)],
}


def reduced(*functions, axis):
    return lambda x: [function(x, axis) for function in functions]


for axis, shapes in SHAPES.items():
    label, inputs = f"along_{axis}".replace(" ", ""), [[shape] for shape in shapes]
    sums = reduced(tf.reduce_sum, tf.reduce_mean, tf.math.reduce_euclidean_norm, axis=axis)
    table({f"sums_{label}": sums}, inputs, dtypes=(np.float32, np.float64), looser=5)
    means = reduced(tf.reduce_mean, axis=axis)
    table({f"mean_{label}": means}, inputs, dtypes=(np.float16, BRAIN))
    extremes = reduced(tf.reduce_max, tf.reduce_min, axis=axis)
    table({f"extremes_{label}": extremes}, inputs, dtypes=(*FLOATS, BRAIN))
    truths = reduced(
        lambda x, a: tf.reduce_any(x > 2.5, a), lambda x, a: tf.reduce_all(x < 2.5, a), axis=axis
    )
    table({f"truths_{label}": truths}, inputs, dtypes=[np.float32])
    products = reduced(lambda x, a: tf.reduce_prod(1 + x / 300, a), axis=axis)
    table({f"product_{label}": products}, inputs, dtypes=[np.float64])

table(
    {"argmax": lambda x: [tf.argmax(x, 0), tf.argmin(x, 1)]},
    [[(70, 300)], [(3, 5000)]],
    dtypes=[np.float32, np.float64],
)
table(
    {
        "cumsum": lambda x: [tf.cumsum(x, 1), tf.cumsum(x, 0, exclusive=True, reverse=True)],
        "cumprod": lambda x: tf.math.cumprod(1 + x / 50, 1),
        "cumulative_logsumexp": partial(tf.math.cumulative_logsumexp, axis=1),
    },
    [[(3, length)] for length in (31, 200, 300, 600, 1100, 2100, 9000)] + [[(1, 70_000)]],
    dtypes=[np.float32, np.float64],
)
table(
    {"softmax": tf.nn.softmax, "log_softmax": tf.nn.log_softmax},
    [[(70, 10)], [(9, 1000)], [(3, 9001)]],
    dtypes=(*FLOATS, BRAIN),
    backward=True,
    looser=2,
)


@case(shape=[(1, 10), (70, 10), (40, 130), (9, 1000), (2, 9000), (1, 9000)], dtype=FLOATS[:2])
def cross_entropy(shape, dtype):
    labels = np.random.randint(0, shape[1], shape[0])

    def losses(logits, targets):
        dense = tf.raw_ops.SoftmaxCrossEntropyWithLogits(features=logits, labels=targets)
        return dense, tf.raw_ops.SparseSoftmaxCrossEntropyWithLogits(features=logits, labels=labels)

    targets = (labels[:, None] == np.arange(shape[1])).astype(dtype)
    compare(losses, normal(*shape, dtype=dtype), targets)


table(
    {"tile": lambda x: tf.tile(x, [70, 1]), "tile_columns": lambda x: tf.tile(x, [1, 300])},
    [[(1, 300)], [(40, 1)], [(1, 1)]],
    backward=True,
)
table({"l2_loss": tf.nn.l2_loss}, [[(70,)], [(9000,)]])


@case(shape=[(9000,), (70, 300), (300, 70)])
def fake_quantization(shape):
    def quantize(x, low, high):
        if len(shape) == 1:
            return tf.quantization.quantize_and_dequantize_v2(x, low[0], high[0])
        return tf.quantization.fake_quant_with_min_max_vars_per_channel_gradient(
            x + 3, x, low, high
        )

    compare(quantize, normal(*shape), *np.float32([[-1], [1.5]]).repeat(shape[-1], 1))


SORTS = [(1, 500, 500), (1, 9000, 9000), (1, 300_000, 100), (70, 300, 300), (3, 5000, 200)]
SORTS += [(3, 5000, 10), (3100, 20, 20), (3100, 70, 5), (3001, 300, 3)]


@case(kind=SORTS, dtype=[np.float32, np.float64])
def top_k(kind, dtype):
    *shape, count = kind
    compare(lambda x: tf.math.top_k(x, count), distinct(*shape, dtype=dtype))


@case(kind=SORTS[:2] + SORTS[3:6], dtype=[np.float16, np.int64, np.int8])
def top_k_with_ties(kind, dtype):
    *shape, count = kind
    compare(lambda x: tf.math.top_k(x, count).values, normal(*shape, dtype=dtype))


@case()
def sort_of_more_than_a_million():
    compare(tf.argsort, distinct(1_100_000))


@case()
def in_top_k():
    compare(
        lambda x, y: tf.math.in_top_k(y, x, 40), distinct(300, 100), np.random.randint(0, 100, 300)
    )


@case(size=[100, 9000, 300_000], dtype=[np.int32, np.int64, np.float32])
def unique(size, dtype):
    compare(tf.unique, np.random.randint(0, size // 3, size).astype(dtype))


@case(shape=[(100,), (70_000,), (30, 20, 70)], dtype=[bool, np.float32, np.int64])
def where(shape, dtype):
    compare(tf.where, (normal(*shape) > 0.3).astype(dtype))


@case(bins=[7, 1000, 20_000], dtype=[np.float32, np.float64])
def histogram(bins, dtype):
    values = (np.random.randint(0, bins, 30_000) * 4 + 2).astype(dtype)
    compare(partial(tf.histogram_fixed_width, nbins=bins), values, np.array([0, 4 * bins], dtype))


@case(rows=[None, 3, 40], bins=[7, 1000, 20_000], binary=[False, True])
def bincount(rows, bins, binary):
    def count(values):
        weights = tf.zeros([0], tf.float32)
        return tf.raw_ops.DenseBincount(
            input=values, size=bins, weights=weights, binary_output=binary
        )

    compare(count, np.random.randint(0, bins + 3, (rows, 700) if rows else 30_000, np.int32))


@case(boundaries=[5, 20_000], side=["left", "right"])
def search(boundaries, side):
    def find(edges, values):
        buckets = tf.raw_ops.Bucketize(input=values, boundaries=edges[0].numpy().tolist())
        return buckets, tf.searchsorted(edges, values, side)

    compare(find, np.sort(normal(2, boundaries)), normal(2, 5000))
