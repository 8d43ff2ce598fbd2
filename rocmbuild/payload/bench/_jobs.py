"""Make the pieces of work that are measured, and check each against the CPU."""

from typing import Any, Callable, List, NamedTuple, Tuple, Union

import numpy as np

from ..smoke._compare import compare, noise
from ..smoke._interface import Array, WrongResultError
from . import _arrays
from ._work import Work


class Sizes(NamedTuple):
    side: int
    batch: int


FULL = Sizes(side=4096, batch=128)
SMALL = Sizes(side=256, batch=4)
# Some of rocBLAS's kernels add up thousands of half precision terms in half precision.
PRECISIONS = {"single": (np.float32, 1e-4), "half": (np.float16, 5e-2)}
CNN_TOLERANCE = 1e-2

# Work that has run once and was right, and the check to make after further runs.
Checked = Tuple[Work, Callable[[], None]]


class Product:
    unit = "GFLOPS"

    def __init__(
        self, framework: Any, backend: Any, precision: str, transposed: bool = False
    ) -> None:
        self.framework, self.backend = framework, backend
        self.precision, self.transposed = precision, transposed
        self.kind, self.tolerance = PRECISIONS[precision]
        self.name = f"{precision} precision {'NT product' if transposed else 'product'}"

    def amount(self, sizes: Sizes) -> float:
        return 2 * sizes.side**3 / 1e9

    def _work(self, a: Array, b: Array) -> Work:
        work: Work = self.framework.product(self.backend, a, b, self.transposed)
        return work

    def unchecked(self, sizes: Sizes) -> Work:
        zeros = np.zeros((sizes.side, sizes.side), self.kind)
        return self._work(zeros, zeros)

    def checked(self, sizes: Sizes) -> Checked:
        a, b = noise(2, sizes.side, sizes.side).astype(self.kind)
        expected = (a.T if self.transposed else a).astype(np.float32) @ b.astype(np.float32)
        work = self._work(a, b)
        work.run()
        compare("the product", work.fetch()[0], expected, self.tolerance)

        def check_again() -> None:
            compare("the product, after it was timed,", work.fetch()[0], expected, self.tolerance)

        return work, check_again


class Cnn:
    name, unit, precision = "CNN training", "images a second", ""

    def __init__(self, framework: Any, backend: Any) -> None:
        self.framework, self.backend = framework, backend

    def amount(self, sizes: Sizes) -> float:
        return sizes.batch

    def _inputs(self, sizes: Sizes) -> Tuple[List[Array], Array, Array]:
        weights = [noise(32, 3, 3, 3) / 4, noise(64, 32, 3, 3) / 12, noise(64, 10) / 8]
        one_hot = np.eye(10, dtype=np.float32)[np.arange(sizes.batch) % 10]
        return weights, noise(sizes.batch, 3, 32, 32), one_hot

    def unchecked(self, sizes: Sizes) -> Work:
        work: Work = self.framework.cnn(self.backend, *self._inputs(sizes))
        return work

    def checked(self, sizes: Sizes) -> Checked:
        start, images, one_hot = self._inputs(sizes)
        expected = [weight.astype(np.float64) for weight in start]
        _arrays.train(np, expected, images, one_hot)
        work = self.unchecked(sizes)
        work.run()
        for layer, (before, got, wanted) in enumerate(zip(start, work.fetch(), expected), 1):
            compare(f"the update of layer {layer}", got - before, wanted - before, CNN_TOLERANCE)

        def check_again() -> None:
            if not all(np.isfinite(weight).all() for weight in work.fetch()):
                raise WrongResultError("the weights hold NaN or infinity after the timed steps")

        return work, check_again


Job = Union[Product, Cnn]
