"""Optimizers, the block LSTM, CTC, and random numbers."""

import numpy as np
import tensorflow as tf
from devices import FLOATS, compare, normal, on
from rocmbuild_full import case, close, expect
from tensorflow.python.framework import op_def_registry

RAW = tf.raw_ops
DENSE = ["Adadelta", "Adagrad", "AdagradV2", "Adam", "AdaMax", "AdamWithAmsgrad", "AddSign"]
DENSE += ["CenteredRMSProp", "Ftrl", "GradientDescent", "KerasMomentum", "Momentum", "PowerSign"]
DENSE += ["ProximalAdagrad", "RMSProp"]
SPARSE = ["Adadelta", "Adagrad", "AdagradV2", "Ftrl", "FtrlV2", "KerasMomentum", "ProximalAdagrad"]
OPTIMIZERS = [f"ResourceApply{name}" for name in DENSE]
OPTIMIZERS += [f"ResourceSparseApply{name}" for name in SPARSE]


@case(name=OPTIMIZERS, dtype=FLOATS)
def optimizer(name, dtype):
    """The operation's definition says which inputs are variables, and which settings."""
    inputs = op_def_registry.get(name).input_arg
    states = [given.name for given in inputs if given.type == tf.resource.as_datatype_enum]
    places = np.random.permutation(400)[:300] if "Sparse" in name else None

    def step(gradient, *starts):
        variables = [tf.Variable(start) for start in starts]
        values = {"grad": gradient, "delta": gradient, "indices": places}
        values |= {
            state: variable.handle for state, variable in zip(states, variables, strict=True)
        }
        for at, given in enumerate(inputs):
            setting = -0.5 if given.name == "lr_power" else (at + 3) / 16
            values.setdefault(given.name, tf.constant(setting, gradient.dtype))
        getattr(RAW, name)(**{given.name: values[given.name] for given in inputs})
        return [variable.read_value() for variable in variables]

    # A mean of squares must exceed the square of the mean.
    starts = [(np.random.rand(400, 21) + 4 * (state == "ms")).astype(dtype) for state in states]
    compare(step, normal(400 if places is None else 300, 21, dtype=dtype), *starts)


@case(peephole=[False, True], sizes=[(3, 5, 7), (20, 33, 70)])
def block_lstm(peephole, sizes):
    batch, inputs, cells = sizes

    def run(x, states, w, vectors):
        given = {"x": x, "cs_prev": states[0], "h_prev": states[1], "w": w}
        given |= {"wci": vectors[0], "wcf": vectors[1], "wco": vectors[2]}
        given |= {"b": tf.reshape(vectors[3:], [-1]), "use_peephole": peephole}
        gates = RAW.LSTMBlockCell(**given)._asdict()
        hidden = gates.pop("h")
        return (
            hidden,
            gates,
            RAW.LSTMBlockCellGrad(**given, **gates, cs_grad=states[2], h_grad=states[3]),
        )

    weights = normal(inputs + cells, 4 * cells) / 8
    compare(run, normal(batch, inputs), normal(4, batch, cells), weights, normal(7, cells))


@case()
def ctc_loss():
    """The two operations differ only in where the blank is."""
    labels = np.random.randint(1, 9, (5, 6), np.int32)
    given = {
        "labels_indices": np.argwhere(labels),
        "sequence_length": np.int32([30, 20, 25, 30, 14]),
    }

    def reference(logits):
        loss, gradient = RAW.CTCLoss(
            inputs=tf.roll(logits, -1, 2), labels_values=labels.ravel() - 1, **given
        )
        return loss, tf.roll(gradient, 1, 2)

    compare(
        lambda logits: RAW.CTCLossV2(inputs=logits, labels_values=labels.ravel(), **given),
        normal(30, 5, 9),
        reference=reference,
    )


R = tf.random
STATELESS = {
    "uniform": lambda dtype: R.stateless_uniform([9001], [1, 2], dtype=dtype),
    "normal": lambda dtype: R.stateless_normal([9001], [1, 2], dtype=dtype),
    "truncated": lambda dtype: R.stateless_truncated_normal([9001], [1, 2], dtype=dtype),
}


@case(sample=STATELESS, dtype=[tf.float32, tf.float64])
def stateless(sample, dtype):
    compare(lambda: sample(dtype))


@case()
def stateless_gamma():
    def sample(alpha):
        return R.stateless_gamma([2000, 3], [1, 2], alpha, dtype=tf.float64)

    compare(sample, np.float64([0.5, 1, 4]))


@case()
def generator():
    def sample():
        source = R.Generator.from_seed(7, "philox")
        first = source.normal([9001]), source.uniform([9001], 3, 900, tf.int64)
        handle, philox = source.state.handle, source.algorithm
        old = RAW.StatefulStandardNormalV2(resource=handle, algorithm=philox, shape=[9001])
        return first, old, source.uniform_full_int([9001]), source.state.read_value()

    compare(sample)


@case()
def categorical():
    shares = np.float32([[0.5, 0.3, 0.2, 0], [0.1, 0.1, 0.1, 0.7]])
    (drawn,) = on(
        "GPU:0", lambda x: R.stateless_categorical(tf.math.log(x), 20_000, [1, 2]), shares
    )
    close([np.bincount(row, minlength=4) / 20_000 for row in drawn], list(shares), atol=0.015)


@case(limits=[(-1.0, 1.5), (2.0, 4.0)])
def truncated_normal_with_limits(limits):
    def sample():
        options = {"minvals": limits[0], "maxvals": limits[1], "seed": 1, "seed2": 2}
        return RAW.ParameterizedTruncatedNormal(shape=[1, 30_000], means=0.0, stdevs=1.0, **options)

    (found,), (wanted,) = on("GPU:0", sample), on("CPU:0", sample)
    expect(limits[0] <= found.min() <= found.max() <= limits[1], "A number is beyond the limits.")
    quantiles = np.linspace(0.1, 0.9, 9)
    close(np.quantile(found, quantiles), np.quantile(wanted, quantiles), atol=0.04)
