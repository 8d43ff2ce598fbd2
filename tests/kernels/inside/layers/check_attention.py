"""Attention and its gradients, against the formula in doubles."""

from ctypes import Structure, byref, c_char_p, c_float, c_int32, c_int64, c_void_p
from dataclasses import dataclass

import device
import numpy as np
import pytest
from device import LIBRARY, TOLERANCES, Memory, from_bits, rounded, to_bits

TYPES = ["float", "half", "bfloat16", "bool"]
SIZES = ["batch", "heads", "key_heads", "queries", "keys", "key_size", "value_size"]
TENSORS = ["query", "key", "value", "output"]
LIBRARY.rocmbuild_attention_check.restype = c_char_p
LIBRARY.rocmbuild_attention_forward.restype = c_char_p
LIBRARY.rocmbuild_attention_backward.restype = c_char_p


class Tensor(Structure):
    _fields_ = [("data", c_void_p), ("strides", c_int64 * 4)]


class Description(Structure):
    _fields_ = [
        *((name, c_int64) for name in SIZES),
        *((name, c_int32) for name in ("type", "mask_type", "is_causal")),
        ("scale", c_float),
        *((name, Tensor) for name in [*TENSORS, "mask"]),
        ("statistics", c_void_p),
    ]


class Gradients(Structure):
    _fields_ = [*((name, Tensor) for name in TENSORS), ("workspace", c_void_p)]


class Array:
    """Holds four dimensions on the GPU, the heads inside the rows, among NaNs that must stay."""

    def __init__(self, values, type):
        self._type = type
        bits = values.astype(np.uint8) if type == "bool" else to_bits(values, type)
        batch, heads, rows, size = self._shape = bits.shape
        self._nan = np.iinfo(bits.dtype).max
        self._block = np.full((batch + 1, rows + 2, heads, size + 1), self._nan, bits.dtype)
        inner = self._elements()
        inner[...] = bits
        self._memory = Memory.of(self._block)
        strides = np.array(inner.strides) // bits.itemsize * (np.array(bits.shape) != 1)
        start = self._block.strides[1]
        self.tensor = Tensor(self._memory.at(start), (c_int64 * 4)(*strides.tolist()))

    def _elements(self):
        return self._block[:-1, 1:-1, :, :-1].swapaxes(1, 2)

    def read(self):
        self._memory.read_into(self._block)
        bits = self._elements().copy()
        self._elements()[...] = self._nan
        assert (self._block == self._nan).all(), "a store went astray"
        with np.errstate(invalid="ignore"):
            return from_bits(bits, self._type)


@dataclass
class Case:
    queries: int
    keys: int
    key_size: int = 16
    value_size: int = 16
    batch: int = 1
    heads: int = 1
    key_heads: int = 1
    type: str = "float"
    is_causal: bool = False
    scale: float = 0.25
    mask_type: str = ""
    # Which of the mask's dimensions are whole, and not repeated.
    mask_shape: tuple = (1, 1, 1, 1)

    def values(self):
        """Return the query, key, value, the output's gradient and the mask."""
        random = np.random.default_rng(self.queries)
        rows = [(self.heads, self.queries), *[(self.key_heads, self.keys)] * 2]
        sizes = [self.key_size] * 2 + [self.value_size] * 2
        made = [
            rounded(random.normal(size=(self.batch, *shape, size)), self.type)
            for shape, size in zip([*rows, rows[0]], sizes, strict=True)
        ]
        shape = np.where(self.mask_shape, [self.batch, self.heads, self.queries, self.keys], 1)
        if not self.mask_type:
            return *made, None
        seen = random.random(shape) < 0.7
        # One query sees nothing, and another nothing in the first tile.
        seen[:, :, 1:2] = seen[:, :, 2:3, :64] = False
        if self.mask_type == "bool":
            return *made, seen
        return *made, np.where(seen, rounded(random.normal(size=shape), self.mask_type), -np.inf)

    def expected(self, q, k, v, dy, mask):
        sharing = self.heads // self.key_heads
        k, v = (np.repeat(array, sharing, 1) for array in (k, v))
        scores = self.scale * q @ k.swapaxes(2, 3)
        if mask is not None:
            scores += np.where(mask, 0, -np.inf) if self.mask_type == "bool" else mask
        if self.is_causal:
            scores[..., ~np.tri(self.queries, self.keys, dtype=bool)] = -np.inf
        p = np.exp(scores - scores.max(3, keepdims=True, initial=-1e300))
        p /= np.maximum(p.sum(3, keepdims=True), 1e-300)
        dp = dy @ v.swapaxes(2, 3)
        ds = self.scale * p * (dp - (p * dp).sum(3, keepdims=True))
        dk, dv = (
            array.reshape(self.batch, self.key_heads, sharing, *array.shape[2:]).sum(2)
            for array in (ds.swapaxes(2, 3) @ q, p.swapaxes(2, 3) @ dy)
        )
        return p @ v, ds @ k, dk, dv

    def prepare(self, q, k, v, dy, mask):
        """Return the two descriptions, and the arrays of the output and the three gradients."""
        given = [Array(array, self.type) for array in (q, k, v, dy)]
        results = [Array(array * np.nan, self.type) for array in (dy, q, k, v)]
        count = self.batch * self.heads * self.queries
        statistics, workspace = Memory(8 * count), Memory(4 * count)
        description = Description(
            *(getattr(self, name) for name in SIZES),
            *(TYPES.index(self.type), TYPES.index(self.mask_type or "bool")),
            *(self.is_causal, self.scale, *(array.tensor for array in [*given[:3], results[0]])),
            statistics=statistics.pointer,
        )
        if mask is not None:
            given.append(Array(mask, self.mask_type))
            description.mask = given[-1].tensor
        description.kept = given, statistics, workspace
        tensors = (array.tensor for array in [*results[1:], given[3]])
        return description, Gradients(*tensors, workspace.pointer), results

    def run(self, *values):
        description, gradients, results = self.prepare(*values)
        assert LIBRARY.rocmbuild_attention_forward(byref(description), None) is None
        assert not LIBRARY.rocmbuild_attention_backward(byref(description), byref(gradients), None)
        return [array.read() for array in results]

    def check(self, values=None, slack=1):
        values = values or self.values()
        names = ["output", "query's gradient", "key's gradient", "value's gradient"]
        for name, got, exact in zip(names, self.run(*values), self.expected(*values), strict=True):
            limit = slack * TOLERANCES[self.type] * np.abs(exact).max(initial=0.5)
            message = f"the {name} of {self}"
            np.testing.assert_allclose(got, exact, 0, limit, equal_nan=False, err_msg=message)


EDGES = {
    "one score": Case(1, 1, 4, 4),
    "no keys": Case(3, 0),
    "no queries": Case(0, 3),
    "no batch": Case(3, 3, batch=0),
    "whole tiles": Case(64, 128, 64, 64, is_causal=True),
    "one past the tiles": Case(65, 129, 68, 68, type="half"),
    "wide heads": Case(20, 70, 132, 260),
    "causal, with more queries": Case(150, 70, is_causal=True, type="bfloat16"),
    "shared keys": Case(70, 66, 40, 24, batch=2, heads=4, key_heads=2, mask_type="bool"),
    "padded keys": Case(5, 80, batch=3, mask_type="half", mask_shape=(1, 0, 0, 1), type="half"),
    "a mask and causal": Case(130, 130, mask_type="float", is_causal=True, scale=-0.5),
}
REAL = {
    "Stable Diffusion's text": Case(1024, 77, 80, 80, 2, 8, 8, "half", scale=80**-0.5),
    "a language model": Case(512, 512, 128, 128, 1, 4, 1, "bfloat16", True, 128**-0.5),
}
LARGE = {
    "Stable Diffusion": Case(4096, 4096, 40, 40, 1, 8, 8, "half", scale=40**-0.5),
    "its decoder": Case(4096, 4096, 512, 512, scale=512**-0.5),
    "a language model": Case(2049, 2049, 128, 128, 1, 32, 8, "bfloat16", True, 128**-0.5, "bool"),
}


@pytest.mark.parametrize("name", EDGES)
def test_edges(name):
    EDGES[name].check()


@pytest.mark.parametrize("seed", range(device.SWEEP // 2))
def test_sweep(seed):
    random = np.random.default_rng(seed)
    batch, key_heads, sharing = random.integers(1, 3, 3).tolist()
    Case(
        *random.integers(1, 150, 2).tolist(),
        *(4 * random.integers(1, 24, 2)).tolist(),
        *(batch, key_heads * sharing, key_heads, TYPES[seed % 3], bool(random.integers(2))),
        scale=0.125,
        mask_type=str(random.choice(["", "", *TYPES])),
        mask_shape=tuple(random.integers(0, 4, 4)),
    ).check()


def test_large_scores_do_not_overflow():
    Case(70, 140, scale=30).check(slack=50)


def test_a_mask_of_the_least_float_weighs_all_keys_alike():
    case = Case(5, 70, mask_type="float")
    *values, mask = case.values()
    case.check([*values, np.maximum(mask, np.finfo(np.float32).min)])


def test_a_nan_reaches_only_its_query_and_results_repeat():
    case = Case(70, 70)
    values = case.values()
    values[0][0, 0, 69, 3] = np.nan
    first, second = case.run(*values), case.run(*values)
    for got, again in zip(first, second, strict=True):
        np.testing.assert_array_equal(got, again)
    assert np.isnan(first[0][0, 0]).sum(1).tolist() == [0] * 69 + [16]


def test_statistics_and_gradients_can_be_left_out():
    case = Case(9, 9)
    values = case.values()
    description, gradients, results = case.prepare(*values)
    gradients.query.data = gradients.value.data = None
    assert LIBRARY.rocmbuild_attention_forward(byref(description), None) is None
    assert LIBRARY.rocmbuild_attention_backward(byref(description), byref(gradients), None) is None
    description.statistics = None
    assert LIBRARY.rocmbuild_attention_forward(byref(description), None) is None
    cause = LIBRARY.rocmbuild_attention_backward(byref(description), byref(gradients), None)
    assert b"statistics are null" in cause
    y, dq, dk, dv = (array.read() for array in results)
    np.testing.assert_array_equal([y, dk], case.run(*values)[::2])
    assert np.isnan([dq, dv]).all()


@pytest.mark.parametrize(
    ("name", "value", "cause"),
    [
        ("key_size", 6, b"multiple of 4"),
        ("key_heads", 3, b"do not divide"),
        ("keys", -1, b"negative"),
        ("queries", 2**31, b"2^31"),
        ("batch", 2**23 + 1, b"2^23"),
        ("type", 3, b"only float, half and bfloat16"),
        ("key", Tensor(None, (0, 0, 16, 1)), b"null"),
        ("key", Tensor(64, (0, 0, 1, 16)), b"contiguous"),
    ],
)
def test_refusals(name, value, cause):
    case = Case(4, 4)
    description, _, _ = case.prepare(*case.values())
    setattr(description, name, value)
    assert cause in LIBRARY.rocmbuild_attention_forward(byref(description), None)
    assert (LIBRARY.rocmbuild_attention_check(byref(description)) is None) == (name == "key")


@pytest.mark.long
@pytest.mark.parametrize("name", REAL)
def test_real_sizes(name):
    REAL[name].check()


@pytest.mark.card
@pytest.mark.parametrize("name", LARGE)
def test_large_sizes(name):
    LARGE[name].check()
