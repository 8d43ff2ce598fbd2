"""Small whole numbers make every sum exact, so that results must match to the last bit."""

from ctypes import byref, c_void_p
from dataclasses import replace

import blas
import device
import numpy as np
import pytest
from blas import LAYOUTS, TYPES, Product

FUNCTIONS = [
    f"{prefix}gemm{form}{suffix}"
    for prefix, suffix in [("s", ""), ("", "_ex")]
    for form in ("", "_batched", "_strided_batched")
]
# Between them, these launch every kernel of a type, on whole tiles and on edges. A large tile
# is chosen only where it keeps all compute units busy.
UNITS = device.compute_units()
TILINGS = [
    Product(255, 254, 21, batches=UNITS // 2),
    Product(255, 64, 23, batches=UNITS),
    Product(64, 254, 19, batches=UNITS),
    Product(127, 126, 33, batches=UNITS // 4),
    Product(254, 32, 18, batches=UNITS),
    Product(32, 255, 17, batches=UNITS),
    Product(511, 16, 20, batches=UNITS),
    Product(16, 510, 34, batches=UNITS),
    Product(17, 18, 37),
    Product(300, 1, 70, batches=2),
    Product(1, 300, 70, batches=2),
]
SPLIT = {
    "one element": Product(1, 1, 30_001),
    "a small result": Product(9, 7, 5003, batches=2),
    "edges of large tiles": Product(125, 67, 2501),
    "a vector": Product(37, 1, 9001),
    "a transposed vector": Product(1, 37, 9001),
}
REAL = {
    "only the last tiles are split": Product(640, 1050, 700),
    "a transformer's layer": Product(768, 512, 768, "TN", "half", beta=1),
    "its weights' gradient": Product(768, 768, 512, "NT", "bfloat16"),
    "attention's scores": Product(1024, 1024, 40, "TN", "half", batches=2),
    "attention's values": Product(40, 1024, 1024, "NN", "half", batches=2),
    "a vector": Product(4096, 1, 4096, "TN"),
}
LARGE = {
    "2,048 cubed": Product(2048, 2048, 2048),
    "odd": Product(4099, 4101, 4103, type="half", beta=1),
    "a wide layer": Product(11008, 512, 4096, type="bfloat16"),
    "attention": Product(40, 4096, 4096, type="half", batches=16),
    "more work-groups than a launch": Product(2, 2, 2, batches=9_000_000),
    "offsets past 2^32": Product(4, 4, 4, type="half", far=(2_147_483_647,) * 3, beta=1),
}


@pytest.mark.parametrize("layout", LAYOUTS)
@pytest.mark.parametrize("number", range(len(TILINGS)))
def test_tilings(number, layout):
    turn = number + LAYOUTS.index(layout)
    type = ["float", "half", "float", "bfloat16"][turn % 4]
    replace(TILINGS[number], layout=layout, type=type, beta=turn // 2 % 2, gap=1).check()


@pytest.mark.long
@pytest.mark.parametrize("type", TYPES)
@pytest.mark.parametrize("layout", LAYOUTS)
@pytest.mark.parametrize("number", range(len(TILINGS)))
def test_tilings_in_all_types(number, layout, type):
    output = "float" if layout == "NT" else type
    replace(TILINGS[number], layout=layout, type=type, output=output, alpha=-2, beta=3).check()


@pytest.mark.parametrize("layout", ["NT", "TN"])
@pytest.mark.parametrize("name", SPLIT)
def test_split_sums(name, layout):
    type = "half" if layout == "NT" else "float"
    replace(SPLIT[name], layout=layout, type=type, alpha=0.5, beta=2, gap=2).check()


@pytest.mark.parametrize("on_gpu", [False, True])
@pytest.mark.parametrize("function", FUNCTIONS)
def test_functions(function, on_gpu):
    case = Product(70, 33, 19, "CN", function=function, alpha=2, beta=-1, gap=3)
    batches = 3 if "batched" in function else 1
    in_place = not function.endswith("_ex")
    replace(case, batches=batches, factors_on_gpu=on_gpu, in_place=in_place).check()


@pytest.mark.parametrize("on_gpu", [False, True])
@pytest.mark.parametrize("shape", [(66, 65, 9), (40, 1, 9), (3, 3, 4000)])
@pytest.mark.parametrize(("alpha", "beta"), [(0, 0), (0, 2), (0, 1), (2, 0)])
def test_what_a_zero_multiplies_is_not_read(shape, alpha, beta, on_gpu):
    Product(*shape, alpha=alpha, beta=beta, factors_on_gpu=on_gpu, in_place=beta != 1).check()


@pytest.mark.parametrize("layout", LAYOUTS)
@pytest.mark.parametrize("shape", [(66, 65), (5, 1)])
@pytest.mark.parametrize("beta", [0, 2])
def test_without_a_depth_only_beta_counts(shape, beta, layout):
    Product(*shape, 0, layout, alpha=np.inf, beta=beta).check()


@pytest.mark.parametrize("seed", range(4 * device.SWEEP))
def test_sweep(seed):
    random = np.random.default_rng(seed)
    m, n, k = np.exp(random.uniform(0, np.log([400, 400, 600]))).astype(int).tolist()
    type = list(TYPES)[seed % 3]
    Product(
        *(m, n, k, str(random.choice(LAYOUTS)), type, str(random.choice([type, type, "float"]))),
        batches=int(random.integers(1, min(40, 2 + 1_000_000 // (m * n * (k + 16))))),
        function=str(random.choice(FUNCTIONS[-2:])),
        alpha=float(random.choice([1, -0.5])),
        beta=float(random.choice([0, 0, 1, 3])),
        factors_on_gpu=random.random() < 0.3,
        in_place=random.random() < 0.5,
        gap=int(random.integers(0, 4)),
    ).check()


@pytest.mark.parametrize("type", TYPES)
@pytest.mark.parametrize("shape", [(70, 66, 300), (8, 8, 3000), (50, 1, 3000)])
def test_fractions_are_summed_in_float_and_repeatably(shape, type):
    case = Product(*shape, "TN", type, "float")
    random = np.random.default_rng(2)
    values = [device.rounded(random.random(array.shape), type) for array in case.values()]
    got = case.run(*values)
    np.testing.assert_array_equal(got, case.run(*values))
    np.testing.assert_allclose(got, case.expected(*values), rtol=3e-6)


@pytest.mark.parametrize("layout", LAYOUTS)
@pytest.mark.parametrize("shape", [(127, 126, 19), (9, 1, 19)])
def test_an_infinity_reaches_only_its_row(shape, layout):
    case = Product(*shape, layout, "half", batches=9)
    a, b, c = (np.ones_like(array) for array in case.values())
    a[:, -1, -1], a[:, -3, 0] = np.inf, np.nan
    expected = np.full_like(c, case.k)
    expected[:, -1], expected[:, -3] = np.inf, np.nan
    np.testing.assert_array_equal(case.run(a, b, c), expected)


def test_the_least_halves_count():
    case = Product(5, 5, 4, type="half")
    a, b, c = (np.ones_like(array) for array in case.values())
    np.testing.assert_array_equal(case.run(a * 2**-24, b, c), c * 2**-22)


# The software GPU has room for only one such array.
@pytest.mark.parametrize("which", range(3))
@pytest.mark.parametrize("shape", [(70, 70, 70, "NN"), (70, 70, 70, "TT"), (1, 70, 70, "NT")])
def test_byte_offsets_past_2_to_the_31(shape, which):
    far = [9_000_000 if place == which else 0 for place in range(3)]
    Product(*shape, beta=1, far=far).check()


def test_streams_can_share_a_handle():
    handle, work = blas.new_handle(), []
    for number in range(10):
        stream, case = c_void_p(), Product(9, 9, 4000 + number)
        device.runtime("StreamCreateWithFlags", byref(stream), 1)
        work.append((stream, case, *case.prepare(*case.values(), handle)))
    for stream, _, enqueue, _ in work * 2:
        blas.call("set_stream", handle, stream)
        enqueue()
    device.runtime("DeviceSynchronize")
    for stream, case, _, result in work:
        case.assert_exact(result.read(), case.values())
        device.runtime("StreamDestroy", stream)
    blas.call("destroy_handle", handle)


def test_a_graph_can_capture_a_long_sum():
    handle, stream, graph, runnable = blas.new_handle(), c_void_p(), c_void_p(), c_void_p()
    case = SPLIT["a small result"]
    enqueue, result = case.prepare(*case.values(), handle)
    device.runtime("StreamCreateWithFlags", byref(stream), 1)
    blas.call("set_stream", handle, stream)
    device.runtime("StreamBeginCapture", stream, 0)
    enqueue()
    device.runtime("StreamEndCapture", stream, byref(graph))
    assert np.isnan(result.read()).all()
    device.runtime("GraphInstantiateWithFlags", byref(runnable), graph, c_void_p())
    device.runtime("GraphLaunch", runnable, stream)
    device.runtime("DeviceSynchronize")
    case.assert_exact(result.read(), case.values())


def test_a_real_size():
    Product(512, 384, 320, "NT", "half").check()


@pytest.mark.long
@pytest.mark.parametrize("name", REAL)
def test_real_sizes(name):
    REAL[name].check()


@pytest.mark.card
@pytest.mark.parametrize("layout", LAYOUTS)
@pytest.mark.parametrize("name", LARGE)
def test_large_sizes(name, layout):
    replace(LARGE[name], layout=layout).check()
