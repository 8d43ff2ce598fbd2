"""Adapt CuPy. It has no CPU mode, so on the CPU the same calls go to NumPy."""

import functools
from typing import Any, List

import numpy as np

from . import _arrays
from ._compare import compare, noise
from ._interface import (
    CPU,
    SHARED_LIBRARIES,
    Array,
    BaseBackend,
    Checks,
    Device,
    NoGpuError,
    WrongResultError,
    import_framework,
)

# CuPy asks for an attribute by a number of its own, and reads a property from HIP's structure.
_PROPERTY_OF_ATTRIBUTE = {
    "MaxThreadsPerBlock": "maxThreadsPerBlock",
    "MaxSharedMemoryPerBlock": "sharedMemPerBlock",
    "MultiProcessorCount": "multiProcessorCount",
    "WarpSize": "warpSize",
}


def _text(value: Any) -> str:
    return value.decode(errors="replace") if isinstance(value, bytes) else str(value)


def _first_gpu(cupy: Any) -> Device:
    runtime = cupy.cuda.runtime
    try:
        count = runtime.getDeviceCount()
    except runtime.CUDARuntimeError as error:
        raise NoGpuError(f"CuPy finds no GPU: {error}") from error
    if not count:
        raise NoGpuError("CuPy finds no GPU.")
    facts = runtime.getDeviceProperties(0)
    gfx = _text(facts.get("gcnArchName", "")).partition(":")[0]
    pci = _text(runtime.deviceGetPCIBusId(0)).lower()
    return Device("amd" if runtime.is_hip else "nvidia", _text(facts["name"]), gfx or None, pci)


class Backend(BaseBackend):
    has_half = True

    def __init__(self, cpu: bool) -> None:
        cupy = import_framework("cupy")
        self.xp: Any = np if cpu else cupy
        self.to_numpy = np.asarray if cpu else cupy.asnumpy
        self.framework = f"{'NumPy in place of ' if cpu else ''}CuPy {cupy.__version__}"
        self.device = CPU if cpu else _first_gpu(cupy)
        self.rocm_libraries = {
            **SHARED_LIBRARIES,
            "compiling a kernel": "hipRTC",
            "random numbers": "rocRAND",
            "sorting": "rocThrust",
            "sorting rows": "rocThrust",
        }
        self.free_memory = None if cpu else cupy.get_default_memory_pool().free_all_blocks
        self.trainers = {"first losses": functools.partial(_arrays.Trainer, self.xp, self.to_numpy)}
        self.sort = lambda values: self.to_numpy(self.xp.sort(self.xp.asarray(values)))
        self.own_normal = lambda count: self.to_numpy(
            self.xp.random.default_rng().standard_normal(count)
        )

    def basic_checks(self) -> Checks:
        if self.device == CPU:
            return []
        return [("device attributes", self._attributes), ("compiling a kernel", self._one_kernel)]

    def _attributes(self) -> str:
        runtime = self.xp.cuda.runtime
        facts = runtime.getDeviceProperties(0)
        known = {name: facts[key] for name, key in _PROPERTY_OF_ATTRIBUTE.items() if key in facts}
        for name, expected in known.items():
            try:
                got = runtime.deviceGetAttribute(getattr(runtime, f"cudaDevAttr{name}"), 0)
            except runtime.CUDARuntimeError as error:
                got = error
            if got != expected:
                raise WrongResultError(
                    f"the attribute {name} gives {got}, not {expected}: "
                    "CuPy's numbers for the attributes are not the runtime's"
                )
        return f"{len(known)} agree with the device's properties"

    def _one_kernel(self) -> str:
        values = noise(1000)
        compare("a negation", self.to_numpy(-self.xp.asarray(values)), -values, 0)
        return "compiled and run"

    def matmul(self, a: Array, b: Array, transpose_a: bool, transpose_b: bool) -> Array:
        a, b = self.xp.asarray(a), self.xp.asarray(b)
        a = a.swapaxes(-1, -2) if transpose_a else a
        b = b.swapaxes(-1, -2) if transpose_b else b
        return self.to_numpy(self.xp.matmul(a, b))

    def convolve(self, images: Array, filters: Array, upstream: Array) -> List[Array]:
        given = map(self.xp.asarray, (images, filters, upstream))
        return [self.to_numpy(part) for part in _arrays.convolve(self.xp, *given)]

    def softmax(self, rows: Array) -> Array:
        return self.to_numpy(_arrays.softmax(self.xp, self.xp.asarray(rows)))

    def reduce(self, operation: str, values: Array, axis: int) -> Array:
        return self.to_numpy(getattr(self.xp.asarray(values), operation)(axis=axis))

    def sort_rows(self, table: Array) -> List[Array]:
        table = self.xp.asarray(table)
        return [self.to_numpy(self.xp.sort(table)), self.to_numpy(self.xp.argsort(table))]

    def solve(self, matrices: Array, sides: Array) -> Array:
        return self.to_numpy(self.xp.linalg.solve(*map(self.xp.asarray, (matrices, sides))))

    def invert(self, matrices: Array) -> Array:
        return self.to_numpy(self.xp.linalg.inv(self.xp.asarray(matrices)))

    def uniform(self, count: int) -> Array:
        return self.to_numpy(self.xp.random.random_sample(count))

    def normal(self, count: int) -> Array:
        return self.to_numpy(self.xp.random.standard_normal(count))
