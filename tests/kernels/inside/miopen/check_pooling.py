import device
import gpu
import numpy as np
import pytest
import reference
from gpu import HANDLE, ONE, ZERO, Array, call


def check(x, is_maximum, window, stride, type="float", layout="first", far=0):
    """With TensorFlow's padding SAME, which puts the odd zero at the end."""
    outputs = -(-np.array(x.shape[2:]) // stride)
    padding = (np.maximum((outputs - 1) * stride + window - x.shape[2:], 0) // 2).tolist()
    dy = np.random.default_rng(0).integers(1, 9, (*x.shape[:2], *outputs)).astype(float)
    settings = gpu.create("PoolingDescriptor")
    call("SetNdPoolingDescriptor", settings, 1 - is_maximum, len(window), window, padding, stride)
    call("SetPoolingIndexType", settings, 2)
    source, y, gradient = (
        Array(x, type, layout, far),
        Array(dy.shape, type),
        Array(dy, type, layout),
    )
    size = gpu.size("PoolingGetWorkSpaceSizeV2", settings, y.descriptor)
    space = gpu.workspace(size)
    expected = reference.pooling(x, dy, is_maximum, window, padding, stride)
    tolerance = 0 if is_maximum else device.TOLERANCES[type]
    for rest in [(False, None, size), (True, space, size)]:
        call("PoolingForward", HANDLE, settings, ONE, *source, ZERO, *y, *rest)
        np.testing.assert_allclose(y.read(), expected[0], tolerance)
    # The input is no longer needed, and its place takes the gradient.
    call("PoolingBackward", HANDLE, settings, ONE, *y, *gradient, *source, ZERO, *source, space)
    np.testing.assert_allclose(source.read(), device.rounded(expected[1], type), tolerance)
    space.read()


def with_ties(shape):
    """All are negative, so that padding would win if it counted as zero."""
    return np.random.default_rng(1).integers(-6, 0, shape).astype(float)


@pytest.mark.parametrize("is_maximum", [True, False])
@pytest.mark.parametrize("seed", range(12))
def test_sweep(seed, is_maximum):
    random = np.random.default_rng(seed)
    rank = 1 + seed % 3
    shape = (*random.integers(1, 4, 2), *random.integers(1, [90, 14, 7][rank - 1], rank))
    window, stride = random.integers(1, [[6], [4]], (2, rank)).tolist()
    type, layout = list(gpu.TYPES)[seed // 4], random.choice(["first", "last", "gaps"])
    check(with_ties(shape), is_maximum, window, stride, type, layout)


@pytest.mark.parametrize("is_maximum", [True, False])
@pytest.mark.parametrize(
    "shape",
    [
        (4, 32, 26, 26),
        pytest.param((2, 64, 112, 112), marks=pytest.mark.long),
        pytest.param((64, 64, 112, 112), marks=pytest.mark.card),
    ],
)
def test_real_sizes(shape, is_maximum):
    check(with_ties(shape), is_maximum, [3, 3], [2, 2])


def test_a_maximum_passes_over_nans_and_takes_infinities():
    rows = [[np.nan, 1, np.nan, np.nan, -np.inf, -np.inf, np.nan, -np.inf, np.inf, np.nan]]
    check(np.array([rows]), True, [2], [2])


def test_byte_offsets_past_2_to_the_31():
    check(with_ties((2, 3, 5, 5)), True, [2, 2], [2, 2], far=600_000_000)
