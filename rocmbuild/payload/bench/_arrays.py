"""Train the CNN for any module with NumPy's interface. In float64 on NumPy, it is the reference."""

from typing import Any, List, Tuple

from ..smoke._arrays import softmax
from ..smoke._interface import Array
from ._work import LEARNING_RATE

_TAPS = [(y, x) for y in range(3) for x in range(3)]


def _windows(xp: Any, images: Array) -> Array:
    """Return the inputs of each output pixel of NHWC images, in the order of a filter's."""
    size = images.shape[1] - 2
    taps = xp.stack([images[:, y : y + size, x : x + size] for y, x in _TAPS], axis=-1)
    return taps.reshape(-1, images.shape[3] * len(_TAPS))


def _convolve(xp: Any, images: Array, filters: Array) -> Tuple[Array, Array]:
    windows, size = _windows(xp, images), images.shape[1] - 2
    output = xp.maximum(xp.matmul(windows, filters.reshape(len(filters), -1).T), 0)
    return windows, output.reshape(len(images), size, size, len(filters))


def train(xp: Any, weights: List[Array], images: Array, one_hot: Array) -> None:
    """Run one step, which changes ``weights``."""
    first, second, dense = weights
    windows1, hidden1 = _convolve(xp, images.transpose(0, 2, 3, 1), first)
    windows2, hidden2 = _convolve(xp, hidden1, second)
    pooled, size = hidden2.mean(axis=(1, 2)), hidden2.shape[1]
    d_logits = (softmax(xp, xp.matmul(pooled, dense)) - one_hot) / len(images)
    d_pooled = xp.matmul(d_logits, dense.T) / size**2
    d_hidden2 = (d_pooled[:, None, None] * (hidden2 > 0)).reshape(-1, len(second))
    d_windows = xp.matmul(d_hidden2, second.reshape(len(second), -1))
    d_windows = d_windows.reshape(len(images), size, size, len(first), len(_TAPS))
    d_hidden1 = xp.zeros_like(hidden1)
    for tap, (y, x) in enumerate(_TAPS):
        d_hidden1[:, y : y + size, x : x + size] += d_windows[..., tap]
    d_hidden1 = (d_hidden1 * (hidden1 > 0)).reshape(-1, len(first))
    pairs = ((d_hidden1, windows1), (d_hidden2, windows2), (pooled, d_logits))
    for weight, (left, right) in zip(weights, pairs):
        weight -= LEARNING_RATE * xp.matmul(left.T, right).reshape(weight.shape)
