"""Small whole numbers make every sum exact, so that results must match to the last bit."""

from ctypes import Structure, byref, c_float, c_int, c_size_t, c_uint64
from dataclasses import replace

import device
import gpu
import numpy as np
import pytest
from convolutions import EDGES, LARGE, REAL, TILINGS, Case
from gpu import HANDLE, ONE, ZERO, Array, call


class Performance(Structure):
    _fields_ = [("algorithm", c_int), ("time", c_float), ("bytes", c_size_t)]


class Solution(Structure):
    _fields_ = [("time", c_float), ("bytes", c_size_t), ("id", c_uint64), ("algorithm", c_int)]


# The operands and the result, as places in (x, w, y).
PASSES = {"Forward": (0, 1, 2), "BackwardData": (2, 1, 0), "BackwardWeights": (2, 0, 1)}


def settings_of(case):
    settings = gpu.create("ConvolutionDescriptor")
    geometry = (case.padding, case.stride, case.dilation)
    call("InitConvolutionNdDescriptor", settings, len(case.window), *geometry, 0)
    call("SetConvolutionGroupCount", settings, case.groups)
    return settings


def run(case, values, launch):
    """Returns y, dx and dw."""
    settings, results = settings_of(case), []
    for name, (first, second, result) in PASSES.items():
        contents = [array.shape if i == result else array for i, array in enumerate(values)]
        made = list(map(Array, contents, [case.type] * 3, case.layouts, case.far))
        launch(name, made[first], made[second], settings, made[result])
        results.append(made[result].read())
        del made
    return results


def by_search(name, a, b, settings, result, share=1):
    found, best = c_int(), Performance()
    query = (1, byref(found), byref(best), None, c_size_t(0), False)
    call(f"FindConvolution{name}Algorithm", HANDLE, *a, *b, settings, *result, *query)
    assert found.value == 1
    assert best.bytes <= 16 << 20
    size = c_size_t(int(best.bytes * share))
    space = gpu.workspace(size)
    operands = (*a, *b, settings, best.algorithm, ZERO, *result)
    call("Convolution" + name, HANDLE, ONE, *operands, space, size)
    space.read()


def immediately(name, a, b, settings, result):
    if name == "Forward":
        a, b = b, a
    name = "Convolution" + name
    problem = (HANDLE, a.descriptor, b.descriptor, settings, result.descriptor)
    count, best = gpu.size(name + "GetSolutionCount", *problem), Solution()
    assert gpu.size(name + "GetSolution", *problem, count, after=[byref(best)]).value == 1
    call(name + "CompileSolution", *problem, c_uint64(best.id))
    size = gpu.size(name + "GetSolutionWorkspaceSize", *problem, c_uint64(best.id))
    assert size.value == best.bytes
    space = gpu.workspace(size)
    call(name + "Immediate", HANDLE, *a, *b, settings, *result, space, size, c_uint64(best.id))


def check(case, launch=by_search):
    random = np.random.default_rng(1)
    values = [random.integers(-3, 5, shape).astype(float) for shape in case.shapes()]
    for name, got, exact in zip(
        PASSES, run(case, values, launch), case.expected(*values), strict=True
    ):
        with np.errstate(over="ignore"):
            np.testing.assert_array_equal(
                got, device.rounded(exact, case.type), f"{name} of {case}"
            )


@pytest.mark.parametrize("name", EDGES)
def test_edges(name):
    check(EDGES[name])


@pytest.mark.parametrize("type", gpu.TYPES)
@pytest.mark.parametrize("number", range(len(TILINGS)))
def test_tilings(number, type):
    check(replace(TILINGS[number], type=type))


@pytest.mark.parametrize("seed", range(device.SWEEP))
def test_sweep(seed):
    random = np.random.default_rng(seed)
    rank, groups = int(random.integers(1, 4)), int(random.choice([1, 1, 2, 5]))
    window, stride, dilation = random.integers(1, [[5], [4], [4]], (3, rank))
    padding = random.integers(0, 4, rank)
    least = np.maximum((window - 1) * dilation + 1 - 2 * padding, 1)
    sizes = least + random.integers(0, [200, 14, 4][rank - 1], rank)
    batch, inputs, outputs = random.integers(1, [4, 1 + 24 // groups, 1 + 70 // groups]).tolist()
    check(
        Case(
            (batch, groups * inputs, *sizes.tolist()),
            groups * outputs,
            tuple(window.tolist()),
            padding,
            stride,
            dilation,
            groups,
            list(gpu.TYPES)[seed % 3],
            tuple(random.choice(["first", "first", "last", "gaps"], 3)),
            extra=int(random.integers(0, 2)),
        )
    )


def test_a_real_size():
    check(Case((32, 1, 28, 28), 32, (3, 3)))


@pytest.mark.long
@pytest.mark.parametrize("name", REAL)
def test_real_sizes(name):
    check(REAL[name])


@pytest.mark.card
@pytest.mark.parametrize("name", LARGE)
def test_large_sizes(name):
    check(LARGE[name])


def test_immediate_mode():
    check(EDGES["sums in parts"], immediately)


@pytest.mark.parametrize("share", [0, 0.7])
def test_less_workspace_serves(share):
    check(EDGES["sums in parts"], lambda *problem: by_search(*problem, share))


@pytest.mark.parametrize("type", ["float", "half"])
def test_fractions_are_summed_in_float_and_repeatably(type):
    case = Case((4, 64, 12, 12), 4, (3, 3), 1, type=type)
    random = np.random.default_rng(2)
    values = [device.rounded(random.random(shape), type) for shape in case.shapes()]
    first, second = run(case, values, by_search), run(case, values, by_search)
    for got, again, exact in zip(first, second, case.expected(*values), strict=True):
        np.testing.assert_array_equal(got, again)
        np.testing.assert_allclose(got, exact, rtol=5e-4 if type == "half" else 2e-6)


def test_an_infinity_reaches_only_its_windows():
    case = Case((1, 1, 9), 2, (3,))
    x, w, dy = map(np.ones, case.shapes())
    x[0, 0, 8] = w[1, 0, 2] = np.inf
    y = run(case, [x, w, dy], by_search)[0]
    np.testing.assert_array_equal(y[0], [[3] * 6 + [np.inf], [np.inf] * 7])


# The software GPU has room for only one such array.
@pytest.mark.parametrize("far", (600_000_000 * np.eye(3, dtype=int)).tolist())
def test_byte_offsets_past_2_to_the_31(far):
    check(Case((2, 3, 6, 6), 2, (3, 3), 1, far=far))
