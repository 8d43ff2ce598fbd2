"""Measure CuPy. It has no layers, so its convolutions are products of gathered windows."""

from typing import Any, List

from ..smoke._interface import CPU, Array
from . import _arrays
from ._work import Work


def _wait(backend: Any) -> None:
    if backend.device != CPU:
        backend.xp.cuda.Device().synchronize()


def product(backend: Any, a: Array, b: Array, transposed: bool) -> Work:
    xp = backend.xp
    a, b, c = xp.asarray(a), xp.asarray(b), xp.zeros(a.shape, a.dtype)
    a = a.T if transposed else a
    return Work(lambda: xp.dot(a, b, c), lambda: _wait(backend), lambda: [backend.to_numpy(c)])


def cnn(backend: Any, weights: List[Array], images: Array, one_hot: Array) -> Work:
    *weights, images, one_hot = map(backend.xp.array, (*weights, images, one_hot))
    return Work(
        lambda: _arrays.train(backend.xp, weights, images, one_hot),
        lambda: _wait(backend),
        lambda: list(map(backend.to_numpy, weights)),
    )
