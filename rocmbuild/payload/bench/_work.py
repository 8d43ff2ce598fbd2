"""Define what is asked of a framework. Its module has ``product(backend, a, b, transposed)`` and
``cnn(backend, weights, images, one_hot)``, which each return a ``Work``.

The CNN is two unpadded 3x3 convolutions with ReLU, a mean over the pixels and a dense layer, under
cross-entropy and plain SGD. Images are NCHW, and filters OIHW.
"""

from typing import Any, Callable, List, NamedTuple

from ..smoke._interface import Array

LEARNING_RATE = 0.1


class Work(NamedTuple):
    """A piece of work, whose data stays on the device. ``fetch`` returns the product, or the
    weights."""

    run: Callable[[], Any]
    wait: Callable[[], Any]
    fetch: Callable[[], List[Array]]
