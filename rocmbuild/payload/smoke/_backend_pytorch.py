"""Adapt PyTorch, from 1.6 on. Its ROCm builds call an AMD GPU "cuda"."""

import functools
import re
from typing import Any, Callable, List

from ._interface import (
    BATCH_NORM_EPSILON,
    CPU,
    LAYER_CHECKS,
    LEARNING_RATE,
    MOMENTUM,
    SHARED_LIBRARIES,
    Array,
    BaseBackend,
    BaseTrainer,
    Device,
    NoGpuError,
    SkippedError,
    import_framework,
    summary,
)

torch = import_framework("torch")
_RELEASE = tuple(map(int, torch.__version__.split(".")[:2]))
# How releases say that they were built without a solver. A solver's own errors are in capitals.
_NO_SOLVER = re.compile(
    r"(rebuild|compil\w+) (PyTorch )?with (MAGMA|cuSOLVER|cuBLAS)|cuBLAS backend .* not available"
)


def _first_gpu() -> Device:
    rocm = getattr(torch.version, "hip", None)
    if not torch.cuda.is_available():
        reason = "" if rocm else " It is not a ROCm build: torch.version.hip is None."
        raise NoGpuError(f"PyTorch finds no GPU.{reason}")
    facts = torch.cuda.get_device_properties(0)
    if not rocm:
        return Device("nvidia", facts.name)
    return Device("amd", facts.name, getattr(facts, "gcnArchName", "").partition(":")[0] or None)


class Backend(BaseBackend):
    has_layers = True

    def __init__(self, cpu: bool) -> None:
        self.framework = f"PyTorch {torch.__version__}"
        self.device = CPU if cpu else _first_gpu()
        self.place = torch.device("cpu" if cpu else "cuda:0")
        self.rocm_libraries = {**SHARED_LIBRARIES, "unique rows": "rocThrust"}
        # A build without MIOpen has kernels of its own for the layers.
        if torch.backends.cudnn.is_available():
            self.rocm_libraries.update(dict.fromkeys(LAYER_CHECKS, "MIOpen"))
        self.has_half = not cpu or _RELEASE >= (2, 2)
        self.trainers = {"first losses": functools.partial(_Trainer, self)}
        self.sort = lambda values: self.fetch(self.put(values).sort()[0])
        self.unique_rows = lambda table: self.fetch(torch.unique(self.put(table), dim=0))
        self.free_memory = None if cpu else torch.cuda.empty_cache
        # Earlier releases time operators, and see no kernels.
        self.profile = self._profile if _RELEASE >= (1, 9) else None
        # TF32 is on by default for convolutions, where a card has it.
        torch.backends.cudnn.allow_tf32 = False

    def _profile(self) -> List[str]:
        square = torch.ones(64, 64, device=self.place)
        with torch.profiler.profile() as profile:
            self.fetch(square @ square)
        on_gpu = (event for event in profile.events() if event.device_type.name != "CPU")
        return [
            event.name for event in on_gpu if not event.name.lower().startswith(("mem", "copy"))
        ]

    def put(self, array: Array) -> Any:
        return torch.tensor(array, device=self.place)

    def fetch(self, tensor: Any) -> Array:
        if tensor.device != self.place:
            raise RuntimeError(f"A result was computed on {tensor.device}, not on {self.place}.")
        return tensor.detach().cpu().numpy()

    def matmul(self, a: Array, b: Array, transpose_a: bool, transpose_b: bool) -> Array:
        a, b = self.put(a), self.put(b)
        a = a.transpose(-1, -2) if transpose_a else a
        b = b.transpose(-1, -2) if transpose_b else b
        return self.fetch(a @ b)

    def convolve(self, images: Array, filters: Array, upstream: Array) -> List[Array]:
        inputs = [self.put(array).requires_grad_() for array in (images, filters)]
        output = torch.nn.functional.conv2d(*inputs)
        gradients = torch.autograd.grad(output, inputs, self.put(upstream))
        return [self.fetch(part) for part in (output, *gradients)]

    def batch_norm(
        self, images: Array, scale: Array, offset: Array, upstream: Array
    ) -> List[Array]:
        inputs = [self.put(array).requires_grad_() for array in (images, scale, offset)]
        # Without running statistics, some releases pass MIOpen over.
        mean, variance = torch.zeros_like(inputs[1]), torch.ones_like(inputs[1])
        output = torch.nn.functional.batch_norm(
            inputs[0], mean, variance, *inputs[1:], training=True, eps=BATCH_NORM_EPSILON
        )
        gradients = torch.autograd.grad(output, inputs, self.put(upstream))
        return [self.fetch(part) for part in (output, *gradients)]

    def softmax(self, rows: Array) -> Array:
        return self.fetch(self.put(rows).softmax(1))

    def reduce(self, operation: str, values: Array, axis: int) -> Array:
        tensor = self.put(values)
        return self.fetch(tensor.sum(axis) if operation == "sum" else tensor.max(axis)[0])

    def sort_rows(self, table: Array) -> List[Array]:
        return [self.fetch(part) for part in self.put(table).sort(1)]

    def _with_solver(self, operator: Callable[..., Any], *arrays: Array) -> Array:
        try:
            return self.fetch(operator(*map(self.put, arrays)))
        except RuntimeError as error:
            if _NO_SOLVER.search(str(error)):
                raise SkippedError(f"this build has no such solver: {summary(error)}") from error
            raise

    def solve(self, matrices: Array, sides: Array) -> Array:
        if _RELEASE < (1, 8):
            return self._with_solver(lambda a, b: torch.solve(b, a)[0], matrices, sides)
        return self._with_solver(torch.linalg.solve, matrices, sides)

    def invert(self, matrices: Array) -> Array:
        return self._with_solver(torch.inverse, matrices)

    def uniform(self, count: int) -> Array:
        return self.fetch(torch.rand(count, device=self.place))

    def normal(self, count: int) -> Array:
        return self.fetch(torch.randn(count, device=self.place))


class _Trainer(BaseTrainer):
    def __init__(self, backend: Backend, weights: List[Array]) -> None:
        self.backend = backend
        self.weights = [backend.put(weight).requires_grad_() for weight in weights]
        self.optimizer = torch.optim.SGD(self.weights, lr=LEARNING_RATE, momentum=MOMENTUM)

    def _forward(self, images: Array) -> Any:
        w1, b1, w2, b2 = self.weights
        return torch.addmm(b2, torch.addmm(b1, self.backend.put(images), w1).relu(), w2)

    def step(self, images: Array, one_hot: Array) -> float:
        labels = self.backend.put(one_hot.argmax(axis=1))
        loss = torch.nn.functional.cross_entropy(self._forward(images), labels)
        self.optimizer.zero_grad()
        loss.backward()
        self.optimizer.step()
        return float(self.backend.fetch(loss))

    def logits(self, images: Array) -> Array:
        return self.backend.fetch(self._forward(images))
