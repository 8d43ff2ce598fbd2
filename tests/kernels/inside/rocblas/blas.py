"""Calls rocBLAS's products, on matrices with NaNs between their columns that must stay."""

from ctypes import byref, c_float, c_int64, c_void_p
from dataclasses import dataclass

import numpy as np
from device import LIBRARY, Memory, from_bits, rounded, to_bits

TYPES = {"half": 150, "float": 151, "bfloat16": 168}
OPERATIONS = {"N": 111, "T": 112, "C": 113}
LAYOUTS = ("NN", "NT", "TN", "TT")
_GUARD = 37


def call(name, *arguments):
    status = getattr(LIBRARY, "rocblas_" + name)(*arguments)
    assert status == 0, f"{name} returned {status}"


def new_handle():
    handle = c_void_p()
    call("create_handle", byref(handle))
    return handle


HANDLE = new_handle()


class Matrices:
    """Holds a batch on the GPU, column by column. With `far`, each column is copied by itself."""

    def __init__(self, values, type, gap=0, far=0):
        batches, rows, columns = self._shape = values.shape
        self._type, self._far = type, far
        bits = to_bits(values, type)
        self._nan, self._size = np.iinfo(bits.dtype).max, bits.itemsize
        self._pitch = rows + (2 * _GUARD if far else gap)
        self.leading = far or self._pitch
        self.stride = self.leading * columns + (0 if far else 3 * gap)
        self._host_stride = self._pitch * columns if far else self.stride
        length = batches * self._host_stride + (0 if far else 2 * _GUARD)
        self._block = np.full(length, self._nan, bits.dtype)
        self._elements(self._block)[...] = bits
        span = (batches * columns - 1) * far + self._pitch if far else length
        self._memory = Memory(span * self._size)
        self._copy(self._block, self._memory.write)
        self.pointer = self._memory.at(_GUARD * self._size)

    def _elements(self, block):
        strides = np.array([self._host_stride, 1, self._pitch]) * self._size
        return np.lib.stride_tricks.as_strided(block[_GUARD:], self._shape, strides)

    def _copy(self, block, copy):
        for number, piece in enumerate(block.reshape(-1, self._pitch) if self._far else [block]):
            copy(piece, number * self._far * self._size)

    def pointers(self):
        """Return an array of pointers to the matrices, the last first."""
        offsets = np.arange(self._shape[0])[::-1] * self.stride * self._size
        self._pointers = Memory.of(self.pointer.value + offsets)
        return self._pointers.pointer

    def read(self):
        block = np.empty_like(self._block)
        self._copy(block, self._memory.read_into)
        bits = self._elements(block).copy()
        self._elements(block)[...] = self._nan
        assert (block == self._nan).all(), "a store went astray"
        with np.errstate(invalid="ignore"):
            return from_bits(bits, self._type)


@dataclass
class Product:
    m: int
    n: int
    k: int
    layout: str = "NN"
    type: str = "float"
    output: str = ""
    batches: int = 1
    function: str = "gemm_strided_batched_ex"
    alpha: float = 1
    beta: float = 0
    factors_on_gpu: bool = False
    in_place: bool = True
    gap: int = 0
    # The leading dimensions of a, b and c.
    far: tuple = (0, 0, 0)

    def __post_init__(self):
        self.output = self.output or self.type

    def values(self):
        """Return small whole numbers, whose sums are exact, and NaNs where nothing may be read."""
        random = np.random.default_rng([self.m, self.n, self.k])
        shapes = [(self.m, self.k), (self.k, self.n), (self.m, self.n)]
        return [
            random.integers(-3, 4, (self.batches, *shape)) * (1.0 if factor else np.nan)
            for shape, factor in zip(shapes, [self.alpha, self.alpha, self.beta], strict=True)
        ]

    def expected(self, a, b, c):
        result = self.beta * c if self.beta else np.zeros_like(c)
        return result + self.alpha * (a @ b) if self.alpha and self.k else result

    def prepare(self, a, b, c, handle=HANDLE):
        """Return a function that enqueues the product, and the matrices of its result."""
        made = [
            Matrices(x if letter == "N" else x.swapaxes(1, 2), self.type, self.gap * n, far)
            for x, letter, n, far in zip((a, b), self.layout, (1, 2), self.far, strict=False)
        ]
        made.append(Matrices(c, self.output, self.gap, self.far[2]))
        made.append(made[2] if self.in_place else Matrices(c * np.nan, self.output, self.gap + 1))
        is_general, is_strided = self.function.endswith("_ex"), "strided" in self.function
        has_batches = "batched" in self.function
        arguments = {}
        for matrices, type in zip(made, [self.type] * 2 + [self.output] * 2, strict=True):
            if matrices not in arguments:
                arguments[matrices] = [
                    matrices.pointers() if has_batches and not is_strided else matrices.pointer,
                    *([TYPES[type]] if is_general else []),
                    matrices.leading,
                    *([c_int64(matrices.stride)] if is_strided else []),
                ]
        a, b, c, d = (arguments[matrices] for matrices in made)
        factors = Memory.of(np.float32([self.alpha, self.beta]))

        def enqueue():
            alpha, beta = byref(c_float(self.alpha)), byref(c_float(self.beta))
            if self.factors_on_gpu:
                alpha, beta = factors.at(0), factors.at(4)
            call("set_pointer_mode", handle, int(self.factors_on_gpu))
            call(
                *(self.function, handle, *map(OPERATIONS.get, self.layout), self.m, self.n, self.k),
                *(alpha, *a, *b, beta, *c, *(d if is_general else [])),
                *([self.batches] if has_batches else []),
                *([TYPES["float"], 0, 0, 0] if is_general else []),
            )

        enqueue.matrices = made
        return enqueue, made[3]

    def run(self, *values):
        enqueue, result = self.prepare(*values)
        enqueue()
        return result.read()

    def assert_exact(self, got, values):
        expected = rounded(self.expected(*values), self.output)
        assert np.array_equal(got, expected), f"{np.sum(got != expected)} are wrong in {self}"

    def check(self):
        values = self.values()
        self.assert_exact(self.run(*values), values)
