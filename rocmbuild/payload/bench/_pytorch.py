from typing import Any, List

from ..smoke._interface import CPU, Array, import_framework
from ._work import LEARNING_RATE, Work

torch = import_framework("torch")


def _wait(backend: Any) -> None:
    if backend.device != CPU:
        torch.cuda.synchronize()


def product(backend: Any, a: Array, b: Array, transposed: bool) -> Work:
    a, b = backend.put(a), backend.put(b)
    c = torch.zeros_like(a)
    a = a.t() if transposed else a
    return Work(lambda: torch.mm(a, b, out=c), lambda: _wait(backend), lambda: [backend.fetch(c)])


def cnn(backend: Any, weights: List[Array], images: Array, one_hot: Array) -> Work:
    weights = [backend.put(weight).requires_grad_() for weight in weights]
    images, labels = backend.put(images), backend.put(one_hot.argmax(axis=1))
    optimizer, layers = torch.optim.SGD(weights, lr=LEARNING_RATE), torch.nn.functional

    def step() -> None:
        hidden = layers.conv2d(layers.conv2d(images, weights[0]).relu(), weights[1]).relu()
        optimizer.zero_grad()
        layers.cross_entropy(hidden.mean((2, 3)) @ weights[2], labels).backward()
        optimizer.step()

    return Work(step, lambda: _wait(backend), lambda: list(map(backend.fetch, weights)))
