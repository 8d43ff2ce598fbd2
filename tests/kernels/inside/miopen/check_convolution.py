"""Small whole numbers make every sum exact, so that results must match to the last bit."""

from ctypes import Structure, byref, c_float, c_int, c_size_t, c_uint64
from dataclasses import dataclass, replace

import device
import gpu
import numpy as np
import pytest
import reference
from gpu import HANDLE, ONE, ZERO, Array, call


class Performance(Structure):
    _fields_ = [("algorithm", c_int), ("time", c_float), ("bytes", c_size_t)]


class Solution(Structure):
    _fields_ = [("time", c_float), ("bytes", c_size_t), ("id", c_uint64), ("algorithm", c_int)]


@dataclass
class Case:
    x: tuple
    filters: int
    window: tuple
    padding: tuple | int = 0
    stride: tuple | int = 1
    dilation: tuple | int = 1
    groups: int = 1
    type: str = "float"
    layouts: tuple = ("first",) * 3
    # More padding after the input than before it.
    extra: int = 0
    far: tuple = (0, 0, 0)

    def __post_init__(self):
        for name in ("padding", "stride", "dilation"):
            setattr(self, name, np.broadcast_to(getattr(self, name), len(self.window)).tolist())

    def shapes(self):
        reach = (np.array(self.window) - 1) * self.dilation + 1
        room = self.x[2:] + 2 * np.array(self.padding) + self.extra - reach
        w = (self.filters, self.x[1] // self.groups, *self.window)
        return self.x, w, (self.x[0], self.filters, *(room // self.stride + 1).tolist())

    def descriptor(self):
        made = gpu.create("ConvolutionDescriptor")
        geometry = (self.padding, self.stride, self.dilation)
        call("InitConvolutionNdDescriptor", made, len(self.window), *geometry, 0)
        call("SetConvolutionGroupCount", made, self.groups)
        return made

    def expected(self, *values):
        return reference.convolution(*values, self.padding, self.stride, self.dilation, self.groups)

    def run(self, values, launch):
        """Returns y, dx and dw."""
        settings, results = self.descriptor(), []
        for name, (first, second, result) in PASSES.items():
            contents = [one.shape if i == result else one for i, one in enumerate(values)]
            made = list(map(Array, contents, [self.type] * 3, self.layouts, self.far))
            launch(name, made[first], made[second], settings, made[result])
            results.append(made[result].read())
            del made
        return results


# The operands and the result, as places in (x, w, y).
PASSES = {"Forward": (0, 1, 2), "BackwardData": (2, 1, 0), "BackwardWeights": (2, 0, 1)}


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
        PASSES, case.run(values, launch), case.expected(*values), strict=True
    ):
        with np.errstate(over="ignore"):
            np.testing.assert_array_equal(
                got, device.rounded(exact, case.type), f"{name} of {case}"
            )


LAST = ("last",) * 3
EDGES = {
    "one element": Case((1, 1, 1, 1), 1, (1, 1)),
    "no batch": Case((0, 3, 5, 5), 4, (3, 3)),
    "1-D": Case((2, 3, 70), 5, (7,), 3, 2, 3),
    "3-D": Case((2, 4, 5, 6, 7), 6, (2, 3, 2), (1, 0, 2), (1, 2, 3), (2, 1, 1), 2),
    "stride beyond the window": Case((2, 3, 11, 10), 4, (2, 1), 0, (4, 3)),
    "stride beyond the input": Case((2, 3, 2, 3), 4, (3, 3), 2, 5),
    "stride and dilation with a common factor": Case((1, 2, 23, 20), 3, (4, 3), 3, (4, 6), (6, 4)),
    "padding beyond the window": Case((1, 2, 3, 3), 2, (2, 2), 4),
    "window beyond the input": Case((3, 2, 2, 2), 3, (5, 5), 2),
    "uneven padding": Case((2, 3, 8, 8), 4, (3, 3), 0, 2, extra=1),
    "one past the tiles": Case((1, 17, 1, 257), 65, (1, 1)),
    "depth of one table": Case((1, 256, 3, 3), 3, (1, 1)),
    "depth past one table": Case((1, 257, 3, 3), 3, (1, 1)),
    "depthwise": Case((2, 6, 12, 12), 12, (3, 3), 1, groups=6),
    "channels last": Case((2, 20, 7, 6), 18, (3, 2), 1, 2, groups=2, layouts=LAST),
    "sums in parts": Case((2, 80, 20, 20), 6, (3, 3), 1, groups=2, layouts=("gaps",) * 3),
}
# Between them, these launch every kernel of a type.
TILINGS = [
    Case((1, 3, 1, 4600), 127, (1, 2)),
    Case((1, 18, 1, 4600), 127, (1, 1), layouts=LAST),
    Case((1, 3, 1, 4600), 63, (1, 2)),
    Case((1, 63, 1, 4600), 18, (1, 1), layouts=LAST),
    Case((1, 3, 48, 48), 64, (2, 2)),
    Case((1, 18, 48, 48), 64, (1, 1), layouts=LAST),
    Case((1, 2, 67, 67), 31, (2, 2)),
    Case((1, 18, 67, 67), 31, (1, 1), layouts=LAST),
]
REAL = {
    "MNIST": Case((32, 32, 13, 13), 64, (3, 3)),
    "ResNet, first": Case((1, 3, 224, 224), 64, (7, 7), 3, 2),
    "ResNet, last": Case((2, 512, 7, 7), 512, (3, 3), 1, type="half", layouts=LAST),
    "MobileNet": Case((2, 96, 56, 56), 96, (3, 3), 1, 2, groups=96),
}
LARGE = {
    "ResNet": Case((64, 64, 56, 56), 64, (3, 3), 1),
    "ResNet, strided": Case((32, 256, 56, 56), 512, (1, 1), 0, 2, type="half", layouts=LAST),
    "Stable Diffusion": Case((2, 320, 64, 64), 320, (3, 3), 1, type="half"),
    "its decoder": Case((1, 128, 512, 512), 128, (3, 3), 1, type="bfloat16"),
    "patches": Case((16, 3, 224, 224), 768, (16, 16), 0, 16),
    "3-D": Case((2, 32, 32, 48, 48), 64, (3, 3, 3), 1),
    "more work-groups than a launch": Case((1, 9_000_000, 2), 9_000_000, (2,), groups=9_000_000),
    "offsets past 2^32": Case((2, 8, 9, 9), 2, (3, 3), 1, far=(2_147_000_000,) * 3),
}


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
    first, second = case.run(values, by_search), case.run(values, by_search)
    for got, again, exact in zip(first, second, case.expected(*values), strict=True):
        np.testing.assert_array_equal(got, again)
        np.testing.assert_allclose(got, exact, rtol=5e-4 if type == "half" else 2e-6)


def test_an_infinity_reaches_only_its_windows():
    case = Case((1, 1, 9), 2, (3,))
    x, w, dy = map(np.ones, case.shapes())
    x[0, 0, 8] = w[1, 0, 2] = np.inf
    y = case.run([x, w, dy], by_search)[0]
    np.testing.assert_array_equal(y[0], [[3] * 6 + [np.inf], [np.inf] * 7])


# The software GPU has room for only one such array.
@pytest.mark.parametrize("far", (600_000_000 * np.eye(3, dtype=int)).tolist())
def test_byte_offsets_past_2_to_the_31(far):
    check(Case((2, 3, 6, 6), 2, (3, 3), 1, far=far))
