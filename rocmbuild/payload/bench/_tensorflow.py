"""Measure TensorFlow. A session's run returns when the device has finished, so there is nothing to
wait for."""

from typing import Any, List

from ..smoke._backend_tensorflow import tf, v1
from ..smoke._interface import Array
from ._work import LEARNING_RATE, Work


def _variables(session: Any, *arrays: Array) -> List[Any]:
    """Return variables. Their values are fed, which keeps them out of the graph and its size
    limit."""
    slots = [v1.placeholder(array.dtype, array.shape) for array in arrays]
    variables = [v1.Variable(slot) for slot in slots]
    session.run(v1.variables_initializer(variables), dict(zip(slots, arrays)))
    return variables


def product(backend: Any, a: Array, b: Array, transposed: bool) -> Work:
    with backend.new_session() as session:
        a, b, c = _variables(session, a, b, a * 0)
        multiply = tf.group(c.assign(tf.matmul(a, b, transpose_a=transposed)))
    return Work(lambda: session.run(multiply), lambda: None, lambda: [session.run(c)])


def cnn(backend: Any, weights: List[Array], images: Array, one_hot: Array) -> Work:
    filters = [weight.transpose(2, 3, 1, 0) for weight in weights[:2]]
    with backend.new_session() as session:
        hidden, labels = _variables(session, images.transpose(0, 2, 3, 1), one_hot)
        weights = _variables(session, *filters, weights[2])
        for weight in weights[:2]:
            hidden = tf.nn.relu(tf.nn.conv2d(hidden, weight, [1, 1, 1, 1], "VALID"))
        pooled = tf.reduce_sum(hidden, [1, 2]) * (1 / (images.shape[2] - 4) ** 2)
        entropy = -tf.nn.log_softmax(tf.matmul(pooled, weights[2])) * labels
        loss = tf.reduce_sum(entropy, [0, 1]) * (1 / len(images))
        step = v1.train.GradientDescentOptimizer(LEARNING_RATE).minimize(loss, var_list=weights)

    def fetch() -> List[Array]:
        *filters, dense = session.run(weights)
        return [*(weight.transpose(3, 2, 0, 1) for weight in filters), dense]

    return Work(lambda: session.run(step), lambda: None, fetch)
