"""Segments, gathers, scatters, and the other ways to move elements."""

from functools import partial

import numpy as np
import tensorflow as tf
from devices import COMPLEX, FLOATS, compare, determinism, normal, table
from rocmbuild_full import case, expect

RAW, M = tf.raw_ops, tf.math
SIZES = [np.float32, np.float16, np.complex64, np.complex128, np.int64, bool]


@case(
    name=["sum", "prod", "max", "min", "mean"],
    columns=[1, 5, 64, 300],
    is_sorted=[True, False],
    deterministic=[False, True],
)
def segments(name, columns, is_sorted, deterministic):
    owners = np.random.randint(0, 90, 1500) * 2
    if is_sorted:
        reduce = partial(getattr(M, f"segment_{name}"), segment_ids=np.sort(owners))
    else:
        reduce = partial(
            getattr(M, f"unsorted_segment_{name}"), segment_ids=owners, num_segments=190
        )
    with determinism(deterministic):
        compare(reduce, 1 + normal(1500, columns) / 8)


@case(name=["sum", "max"], columns=[1, 64], count=[2, 90])
def segments_of_halves(name, columns, count):
    reduce = getattr(M, f"unsorted_segment_{name}")
    owners = np.random.permutation(5000) % count
    with determinism(True):
        compare(lambda x: reduce(x, owners, count), normal(5000, columns, dtype=np.float16))


@case(shape=[(400,), (400, 7), (400, 64)], dtype=SIZES[:-1])
def gather(shape, dtype):
    places = np.random.randint(0, 400, (5, 300))
    compare(
        lambda x: [tf.gather(x, places), tf.gather_nd(x, places[..., None])],
        normal(*shape, dtype=dtype),
    )
    compare(lambda x: tf.gather(x, places, batch_dims=1, axis=1), normal(5, *shape, dtype=dtype))


@case(name=["update", "add", "sub", "mul", "div", "min", "max"], scalar=[False, True], dtype=FLOATS)
def scatter(name, scalar, dtype):
    # Only sums of wide types may come in any order.
    repeats = name in ("min", "max") or (name in ("add", "sub") and dtype is not np.float16)
    places = np.random.choice(400, 300, replace=repeats)

    def change(start, updates):
        variable = tf.Variable(start)
        operation = getattr(RAW, f"ResourceScatter{name.capitalize()}")
        operation(resource=variable.handle, indices=places, updates=updates)
        return variable.read_value()

    updates = 1 + abs(normal(*([] if scalar else [300, 21]), dtype=dtype))
    compare(change, normal(400, 21, dtype=dtype), np.asarray(updates, dtype))


@case(name=["update", "add", "sub", "min", "max"], dtype=[np.float32, np.float64, np.int64])
def scatter_nd(name, dtype):
    places = np.column_stack(divmod(np.random.choice(600, 500, replace=name != "update"), 30))
    change = getattr(tf, f"tensor_scatter_nd_{name}")
    arrays = normal(20, 30, 7, dtype=dtype), normal(500, 7, dtype=dtype)
    compare(lambda start, updates: change(start, places, updates), *arrays)


@case(size=[50, 9000], parts=[3, 70])
def partition_and_stitch(size, parts):
    owners = np.random.randint(0, parts, size, np.int32)
    places = [np.int32(np.flatnonzero(owners == part)) for part in range(parts)]

    def both(values):
        pieces = tf.dynamic_partition(values, owners, parts)
        return pieces, tf.dynamic_stitch(places, pieces)

    compare(both, normal(size, 5))


# Up to 16 parts are moved by Eigen, and parts of one size have a kernel of their own.
@case(sizes=[[40] * 3, [7] * 20, list(range(1, 21)), [4100] * 17], dtype=SIZES[:4])
def split_and_concat(sizes, dtype):
    def both(values):
        pieces = tf.split(values, sizes, 1)
        equal_pieces = tf.split(values, len(sizes), 1) if len(set(sizes)) == 1 else []
        return pieces, equal_pieces, tf.concat(pieces[::-1], 1)

    compare(both, normal(9, sum(sizes), dtype=dtype))


def transposed(order):
    return partial(tf.transpose, perm=order, conjugate=True)


# Tiles are square from 16 by 16, and narrow from 96 on one side.
MATRICES = [
    (3, 9, 10),
    (3, 16, 16),
    (2, 70, 90),
    (2, 96, 3),
    (2, 5, 700),
    (1, 2000, 15),
    (1, 2, 5000),
]
table({"swap_last": transposed([0, 2, 1])}, [[shape] for shape in MATRICES], dtypes=SIZES)
table({"swap_outer": transposed([2, 1, 0])}, [[(9, 20, 31)], [(64, 40, 64)]], dtypes=SIZES)
table(
    {"many_axes": transposed([8, 1, 6, 3, 0, 5, 2, 7, 4])},
    [[(2, 3, 2, 3, 4, 2, 3, 2, 5)]],
    dtypes=SIZES,
)
table({"same_order": transposed([0, 1])}, [[(70, 90)]], dtypes=COMPLEX)
table({"one_axis": lambda x: RAW.ConjugateTranspose(x=x, perm=[0])}, [[(5000,)]], dtypes=COMPLEX)
table({"tile_many_axes": lambda x: tf.tile(x, [2, 1] * 4)}, [[(2, 3) * 4]], dtypes=SIZES[:3])
table(
    {
        "roll": lambda x: tf.roll(x, [3, -40], [0, 2]),
        "reverse": lambda x: [tf.reverse(x, [1]), tf.reverse_sequence(x, np.arange(9) * 3, 1)],
        "slice": lambda x: [x[1:, 3:20], x[::-2, ..., 5::3]],
        "pad": lambda x: [
            tf.pad(x, [[0, 1], [2, 3], [5, 0]], mode) for mode in ("CONSTANT", "REFLECT")
        ],
        "stack": lambda x: tf.stack(tf.unstack(x, axis=1), 2),
        "broadcast": lambda x: tf.broadcast_to(x[:, :1], (2, 9, 30, 41)),
        "band": lambda x: tf.linalg.band_part(x, 3, 7),
        "diagonals": lambda x: [tf.linalg.diag_part(x, k=(-2, 3)), tf.linalg.diag(x[0], k=1)],
        "set_diagonal": lambda x: [
            tf.linalg.set_diag(y, x[..., 0]) for y in (x, tf.function(lambda: x * 2)())
        ],
        "set_diagonal_in_place": tf.function(lambda x: tf.linalg.set_diag(x * 2, x[..., 0])),
        "tensor_diagonal": lambda x: [
            tf.linalg.tensor_diag(x[0, 0]),
            tf.linalg.tensor_diag_part(x[0, :, :30]),
        ],
        "clip": lambda x: [
            RAW.ClipByValue(t=x, clip_value_min=low, clip_value_max=high)
            for low in (x[0, 0, 0] * 0 - 1, -abs(x[::-1]))
            for high in (x[0, 0, 0] * 0 + 1, abs(x[:, ::-1]))
        ],
        "in_place": lambda x: [
            operation(x=x * 1, i=[7, 0, 2], v=x[3:6])
            for operation in (RAW.InplaceUpdate, RAW.InplaceAdd, RAW.InplaceSub)
        ],
        "parallel_stack": tf.function(lambda x: tf.parallel_stack([x, x * 2])),
        "select": lambda x: [tf.where(x > 0, x, x[0]), tf.compat.v1.where(x[:, 0, 0] > 0, x, -x)],
        "add_n": lambda x: tf.add_n([x * factor for factor in range(11)]),
    },
    [[(9, 30, 41)]],
    dtypes=[np.float32, np.float64],
)


@case(dtype=[np.float32, np.float64, np.int64])
def ranges(dtype):
    def make(start, step):
        hot = tf.one_hot(tf.range(300, dtype=tf.int64) % 41, 40, on_value=start, off_value=step)
        return tf.range(start, start + 9000 * step, step), tf.fill([70, 90], start), hot

    compare(make, np.array(-7, dtype), np.array(3, dtype))


@case(dtype=[np.uint8, np.int16, np.int32, np.int64])
def population_count(dtype):
    values = np.random.randint(np.iinfo(dtype).min, np.iinfo(dtype).max, 20000, dtype)
    compare(lambda x: RAW.PopulationCount(x=x), values)


@case(check=[RAW.CheckNumerics, RAW.CheckNumericsV2], dtype=FLOATS, bad=[np.nan, np.inf])
def check_numerics(check, dtype, bad):
    values = normal(9000, dtype=dtype)
    compare(lambda x: check(tensor=x, message=""), values)
    values[7777] = bad
    try:
        compare(lambda x: check(tensor=x, message=""), values, reference=tf.identity)
        said = ""
    except tf.errors.InvalidArgumentError as error:
        said = error.message
    expect(("NaN" if np.isnan(bad) else "Inf") in said, f"It missed {bad}: {said}")


# CURT_HEALTH, CONCISE_HEALTH, FULL_HEALTH and REDUCE_INF_NAN_THREE_SLOTS.
@case(mode=[2, 3, 4, 8])
def debug_summary(mode):
    def summarize(values):
        summary = RAW.DebugNumericSummaryV2(input=values, tensor_debug_mode=mode, tensor_id=5)
        return summary[2:] if mode == 4 else summary

    values = normal(90, 100)
    values[3, :4], values[50:, 7] = [np.nan, np.inf, -np.inf, 0], np.nan
    compare(summarize, values)


ACTIVATIONS = [tf.nn.relu, tf.nn.relu6, tf.nn.leaky_relu, tf.nn.elu, tf.nn.selu, tf.nn.softplus]
ACTIVATIONS += [tf.nn.softsign, tf.sigmoid, tf.tanh, tf.exp, M.erf, tf.square]
table(
    {function.__name__: function for function in ACTIVATIONS},
    [[(5000,)], [(5003,)]],
    backward=True,
)


@case()
def relu_of_quantized_bytes():
    def relu(values):
        return tf.bitcast(tf.nn.relu(tf.bitcast(values, tf.qint8)), tf.int8)

    compare(relu, normal(5004, dtype=np.int8), reference=tf.nn.relu)
