"""Define what the checks ask of a framework. NumPy arrays go in and come out; the device does the
work."""

import abc
import importlib.util
import re
from typing import Any, Callable, Dict, List, NamedTuple, Optional, Tuple

Array = Any
Checks = List[Tuple[str, Callable[[], str]]]
# Sends facts to the supervisor; without any, a sign of life.
Tell = Callable[..., None]

BATCH = 50
# At 0.05 rounding alone moves the final accuracy by over half a point; at this rate, by a tenth.
LEARNING_RATE = 0.02
MOMENTUM = 0.9
BATCH_NORM_EPSILON = 1e-3

PRODUCT_CHECKS = ("matrix products", "half precision products")
LAYER_CHECKS = ("convolution", "training batch norm", "half precision convolution")
SOLVER_CHECKS = ("solving a stack", "inverting a stack")
# The library behind a check on an AMD card, whatever the framework.
SHARED_LIBRARIES = {
    **dict.fromkeys(PRODUCT_CHECKS, "rocBLAS"),
    **dict.fromkeys(SOLVER_CHECKS, "rocSOLVER"),
    **dict.fromkeys(("freed memory", "reused memory"), "rocBLAS or the driver"),
}


class NotInstalledError(Exception):
    """This Python lacks the framework."""


class NoGpuError(Exception):
    """The framework finds no GPU."""


class WrongResultError(Exception):
    """The device computed something other than the CPU did."""


class SkippedError(Exception):
    """The check cannot be made here, so it neither passes nor fails."""


def summary(error: Exception) -> str:
    """Return the error in one line. TensorFlow's first line only announces those that follow."""
    lines = [line.strip() for line in str(error).splitlines() if line.strip()] or [""]
    causes = [line for line in lines[1:] if re.search(r"\b(error|failed)\b", line, re.IGNORECASE)]
    text = f"{lines[0]} {causes[0]}" if lines[0].endswith(":") and causes else lines[0]
    return f"{type(error).__name__}: {text[:300]}"


def import_framework(name: str) -> Any:
    if importlib.util.find_spec(name) is None:
        raise NotInstalledError(f"This Python has no module named {name}.")
    return importlib.import_module(name)


class Device(NamedTuple):
    vendor: str  # amd, nvidia or cpu
    device: str
    gfx: Optional[str] = None
    pci: Optional[str] = None


CPU = Device("cpu", "the CPU")


class BaseTrainer(abc.ABC):
    """relu(x @ w1 + b1) @ w2 + b2, under cross-entropy and SGD with momentum."""

    @abc.abstractmethod
    def step(self, images: Array, one_hot: Array) -> float:
        """Learn from one batch, and return its mean loss from before the update."""

    @abc.abstractmethod
    def logits(self, images: Array) -> Array: ...


class BaseBackend(abc.ABC):
    """Takes ``cpu``. Unless that is set, it uses the first GPU or raises NoGpuError."""

    framework: str
    device: Device
    # The library behind a check on an AMD card, where that is not the framework's own code.
    rocm_libraries: Dict[str, str]
    # Each makes a trainer from [w1, b1, w2, b2]. All are compared; the first trains to the end.
    trainers: Dict[str, Callable[[List[Array]], BaseTrainer]]
    sort: Optional[Callable[[Array], Array]] = None
    # The distinct rows of a table, in order.
    unique_rows: Optional[Callable[[Array], Array]] = None
    # Gives the memory that no array uses back to the runtime, out of the framework's pool.
    free_memory: Optional[Callable[[], None]] = None
    # Normal numbers from a second generator, which is the framework's own code.
    own_normal: Optional[Callable[[int], Array]] = None
    # Has the profiler watch a matrix product, and returns the GPU kernels that it recorded.
    profile: Optional[Callable[[], List[str]]] = None
    # Whether matmul, softmax and convolve take float16 on this device.
    has_half = False
    # Whether it has layers for neural networks: batch_norm, and a convolution of its own.
    has_layers = False

    def basic_checks(self) -> Checks:
        """Return checks of what every other check rests on."""
        return []

    def batch_norm(
        self, images: Array, scale: Array, offset: Array, upstream: Array
    ) -> List[Array]:
        """Return NCHW images normalised by their own statistics, then the three inputs'
        gradients."""
        raise NotImplementedError

    @abc.abstractmethod
    def matmul(self, a: Array, b: Array, transpose_a: bool, transpose_b: bool) -> Array: ...

    @abc.abstractmethod
    def convolve(self, images: Array, filters: Array, upstream: Array) -> List[Array]:
        """Return the unpadded correlation of NCHW with OIHW, then the gradients of both."""

    @abc.abstractmethod
    def softmax(self, rows: Array) -> Array: ...

    @abc.abstractmethod
    def reduce(self, operation: str, values: Array, axis: int) -> Array:
        """Return the "sum" or the "max" along an axis."""

    # These three raise SkippedError where the release has no such operator for the device.

    @abc.abstractmethod
    def sort_rows(self, table: Array) -> List[Array]:
        """Return each row in rising order, and the indices that put it so."""

    @abc.abstractmethod
    def solve(self, matrices: Array, sides: Array) -> Array: ...

    @abc.abstractmethod
    def invert(self, matrices: Array) -> Array: ...

    @abc.abstractmethod
    def uniform(self, count: int) -> Array: ...

    @abc.abstractmethod
    def normal(self, count: int) -> Array: ...
