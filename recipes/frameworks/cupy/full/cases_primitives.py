"""The sorts, reductions, scans and histograms of rocPRIM that are compiled into CuPy."""

import contextlib

import cupy
import numpy as np
from cupy._core import _accelerator
from cupy.cuda import cub
from matrices import near, normal, wide
from rocmbuild_full import case, equal

# A sort takes one block, then merges blocks, and from a million elements goes by digits.
LENGTHS = [1, 255, 257, 1025, 4097, 20_000]
EVERY_TYPE = "?bBhHiIlLefdFD"


def values(dtype, *shape):
    if dtype in "efdFD":
        return normal(dtype, *shape)
    return (
        np.random.randint(-(2**62), 2**62, shape).astype(dtype)
        if dtype != "?"
        else values("f", *shape) > 0
    )


@contextlib.contextmanager
def with_cub():
    """Do as CUPY_ACCELERATORS=cub does, without which HIP's builds leave these kernels unused."""
    _accelerator.set_routine_accelerators(["cub"])
    try:
        yield
    finally:
        _accelerator.set_routine_accelerators([])


@case(dtype=EVERY_TYPE, shape=[*((length,) for length in LENGTHS), (7, 900)])
def sort(dtype, shape):
    x = values(dtype, *shape)
    if dtype in "efd":
        x[..., 5::97] = np.nan
    equal(cupy.sort(cupy.array(x)).get(), np.sort(x))
    equal(cupy.argsort(cupy.array(x)).get(), np.argsort(x, kind="stable"))


@case(dtype="Bif", length=[300_000, 1_100_000])
def long_sort(dtype, length):
    x = values(dtype, length)
    equal(cupy.sort(cupy.array(x)).get(), np.sort(x))
    equal(cupy.argsort(cupy.array(x)).get(), np.argsort(x, kind="stable"))


@case(dtype=EVERY_TYPE, length=[100, 9000])
def lexsort(dtype, length):
    keys = values(dtype, 9)[np.random.randint(9, size=(3, length))]
    equal(cupy.lexsort(cupy.array(keys)).get(), np.lexsort(keys))


@case(dtype="lLfdFD", shape=[(1,), (1000,), (300_000,), (70, 33), (3, 9000)])
def reduce(dtype, shape):
    x, axis = values(dtype, *shape), None if len(shape) == 1 else 1
    x = x if dtype in "lL" else x + 1
    # Signs and a few twos, whose product is exact in any order.
    factors = np.random.choice([-1, 1], shape).astype(dtype)
    factors[..., :: shape[-1] // 20 + 1] *= 2
    with with_cub():
        for name in ("min", "max", "argmin", "argmax") if axis is None else ("min", "max"):
            equal(getattr(cupy.array(x), name)(axis).get(), getattr(x, name)(axis), name)
        got = cupy.array(x).sum(axis).get(), cupy.array(factors).prod(axis).get()
    equal(got[1], factors.prod(axis))
    if dtype in "lL":
        equal(got[0], x.sum(axis))
    else:
        near(got[0], wide(x).sum(axis), dtype, 100)


@case(dtype="lLfdF", length=[1, 1000, 5000, 300_000])
def scan(dtype, length):
    # Small whole numbers, whose sums are exact in any order.
    x = np.random.randint(9, size=length).astype(dtype)
    signs = np.random.choice([-1, 1], length).astype(dtype)
    with with_cub():
        equal(cupy.cumsum(cupy.array(x)).get(), np.cumsum(x))
        equal(cupy.cumprod(cupy.array(signs)).get(), np.cumprod(signs))


# Few bins are counted in shared memory. cupy.histogram no longer takes this way.
@case(dtype="ifd", bins=[10, 5000])
def histogram(dtype, bins):
    x, edges = (normal("d", 100_000) * 2000).astype(dtype), np.linspace(-5000.1, 5000.1, bins + 1)
    edges = edges.astype("f" if dtype == "f" else "d")
    counts = cupy.array(np.zeros(bins, "l"))
    cub.cub_histogram(cupy.array(x), counts, cupy.array(edges))
    equal(counts.get(), np.histogram(x, edges)[0])
