"""CuPy's products, which go through hipBLAS."""

import os
import subprocess
import sys

import numpy as np
import pytest

pytestmark = pytest.mark.stock

SHAPES = {
    "matrices": ((130, 70), (70, 67)),
    "a vector": ((300, 500), (500,)),
    "a transposed vector": ((500,), (500, 300)),
    "a long sum": ((5, 4001), (4001, 6)),
    "a batch": ((3, 66, 40), (3, 40, 65)),
    "a broadcast batch": ((2, 1, 9, 20), (3, 20, 70)),
}


def check(shapes, type, orders):
    import cupy

    random = np.random.default_rng(0)
    a, b = (random.integers(-3, 4, shape).astype(np.float32) for shape in shapes)
    given = [cupy.asarray(x.astype(type, order)) for x, order in zip((a, b), orders, strict=True)]
    np.testing.assert_array_equal((given[0] @ given[1]).get(), (a @ b).astype(type))


@pytest.mark.parametrize("name", SHAPES)
def test_floats(name):
    check(SHAPES[name], np.float32, "CC")


@pytest.mark.parametrize("orders", ["CC", "CF", "FC", "FF"])
def test_halves(orders):
    check(SHAPES["matrices"], np.float16, orders)


@pytest.mark.long
@pytest.mark.parametrize("type", [np.float32, np.float16])
def test_a_real_size(type):
    check(((1024, 768), (768, 1000)), type, "FC")


def test_the_kernels_are_ours():
    program = "import cupy, numpy; a = cupy.asarray(numpy.ones((9, 9), 'e')); (a.T @ a).get()"
    logging = os.environ | {"AMD_LOG_LEVEL": "3", "AMD_LOG_MASK": "128"}
    done = subprocess.run([sys.executable, "-c", program], env=logging, capture_output=True)
    assert done.returncode == 0
    assert b"ShaderName : _ZN7kernels14multiply_tilesINS_4gemm" in done.stderr
