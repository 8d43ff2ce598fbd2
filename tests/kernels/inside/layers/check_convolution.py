"""Convolutions with a bias. Small whole numbers make every sum exact."""

from ctypes import Structure, byref, c_char_p, c_int32, c_int64, c_size_t, c_void_p
from dataclasses import replace

import numpy as np
import pytest
from convolutions import EDGES, LARGE, REAL, TILINGS, Case
from device import LIBRARY, Array, rounded

TYPES = ["float", "half", "bfloat16"]
# Each pass's result, as a place in (x, w, y).
RESULTS = [2, 0, 1]
LIBRARY.rocmbuild_convolution_check.restype = c_char_p
LIBRARY.rocmbuild_convolution_run.restype = c_char_p


class Volume(Structure):
    _fields_ = [("data", c_void_p), ("sizes", c_int64 * 5), ("strides", c_int64 * 5)]


class Description(Structure):
    _fields_ = [
        *((name, c_int32) for name in ("type", "which")),
        *((name, Volume) for name in ("x", "filter", "y")),
        *((name, c_int64 * 3) for name in ("padding", "stride", "dilation")),
        ("groups", c_int64),
        ("bias", c_void_p),
    ]


def spatial(values, filler):
    return (*[filler] * (3 - len(values)), *values)


def describe(case, which, arrays):
    def volume(array):
        sizes, strides = ((*row[:2], *spatial(row[2:], 1)) for row in (array.shape, array.strides))
        return Volume(array.pointer, sizes, strides)

    geometry = spatial(case.padding, 0), spatial(case.stride, 1), spatial(case.dilation, 1)
    return Description(TYPES.index(case.type), which, *map(volume, arrays), *geometry, case.groups)


def check(case):
    random = np.random.default_rng(1)
    values = [random.integers(-3, 5, shape).astype(float) for shape in case.shapes()]
    for which, exact in enumerate(case.expected(*values)):
        contents = [*values]
        contents[RESULTS[which]] = exact.shape
        arrays = list(map(Array, contents, [case.type] * 3, case.layouts, case.far))
        description = describe(case, which, arrays)
        bias = np.zeros((exact.shape[1], *[1] * len(case.window)))
        if which < 2:
            bias += random.integers(-99, 99, bias.shape)
            stored = Array(bias.ravel(), case.type)
            description.bias = stored.pointer
        size = c_size_t()
        assert LIBRARY.rocmbuild_convolution_check(byref(description), byref(size)) is None
        space = Array((size.value // 4,))
        assert not LIBRARY.rocmbuild_convolution_run(byref(description), space.pointer, size, None)
        space.read()
        with np.errstate(over="ignore"):
            wanted = rounded(exact + bias, case.type)
        np.testing.assert_array_equal(arrays[RESULTS[which]].read(), wanted, f"{which} of {case}")
        del arrays


@pytest.mark.parametrize("name", EDGES)
def test_edges(name):
    check(EDGES[name])


@pytest.mark.parametrize("type", TYPES)
@pytest.mark.parametrize("case", [*TILINGS, EDGES["depthwise"], EDGES["sums in parts"]])
def test_tilings(case, type):
    check(replace(case, type=type))


@pytest.mark.parametrize(
    ("name", "value", "cause"),
    [
        ("type", 3, b"only float, half and bfloat16"),
        ("which", 3, b"no such pass"),
        ("groups", 2, b"do not divide"),
        ("bias", 64, b"has no bias"),
        ("x", Volume(64, (2, 1, 1, 1, 4), (2**31, 1, 1, 1, 1)), b"2^31"),
    ],
)
def test_refusals(name, value, cause):
    case = Case((2, 1, 4), 3, (2,))
    description = describe(case, 2, map(Array, case.shapes()))
    setattr(description, name, value)
    assert cause in LIBRARY.rocmbuild_convolution_check(byref(description), byref(c_size_t()))


@pytest.mark.long
@pytest.mark.parametrize("name", REAL)
def test_real_sizes(name):
    check(REAL[name])


@pytest.mark.card
@pytest.mark.parametrize("name", LARGE)
def test_large_sizes(name):
    check(LARGE[name])
