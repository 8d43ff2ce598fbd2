import device
import gpu
import numpy as np
import pytest
import reference
from gpu import HANDLE, ONE, ZERO, Array, call
from reference import channel_mean

EPSILON = 1e-3
BY_CHANNEL = 1


def check_batch_norm(shape, type="float", layout="first", mean=1.0, slack=1, far=0):
    random = np.random.default_rng(0)
    # Images differ in their means, and so then do the slices of a channel.
    levels = random.normal(mean, 1, (*shape[:2], *[1] * len(shape[2:])))
    x, dy = (device.rounded(random.normal(level, 1, shape), type) for level in (levels, 0.3))
    each = channel_mean(x).shape
    scale, bias, old_mean, old_variance = device.rounded(
        random.uniform(0.5, 2, (4, *each)), "float"
    )
    count = x.size // shape[1]
    centred = x - channel_mean(x)
    variance = channel_mean(centred**2)
    inverse = (variance + EPSILON) ** -0.5

    source, y = Array(x, type, layout, far), Array(shape, type)
    parameters, running = (Array(scale), Array(bias)), (Array(old_mean), Array(old_variance))
    saved, results = (Array(each), Array(each)), (Array(each), Array(each))
    forward = (HANDLE, BY_CHANNEL, ONE, ZERO, *source, *y, saved[0].descriptor, *parameters)
    call("BatchNormalizationForwardInference", *forward, *running, EPSILON)
    gpu.assert_close(y, (x - old_mean) / np.sqrt(old_variance + EPSILON) * scale + bias)

    call("BatchNormalizationForwardTraining", *forward, 0.25, *running, EPSILON, *saved)
    gpu.assert_close(y, reference.batch_norm(x, scale, bias, EPSILON), slack=slack)
    gpu.assert_close(saved[0], channel_mean(x))
    gpu.assert_close(saved[1], inverse, slack=slack)
    gpu.assert_close(running[0], 0.75 * old_mean + 0.25 * channel_mean(x))
    unbiased = variance * count / max(count - 1, 1)
    gpu.assert_close(running[1], 0.75 * old_variance + 0.25 * unbiased, slack=slack)

    gradient = Array(dy, type, layout)
    operands = (*source, *gradient, *gradient, *parameters[0], *results, EPSILON, *saved)
    call("BatchNormalizationBackward", HANDLE, BY_CHANNEL, ONE, ZERO, ONE, ZERO, *operands)
    normal = centred * inverse
    dx = scale * inverse * (dy - channel_mean(dy) - normal * channel_mean(dy * normal))
    if count > 1:
        direction = random.normal(size=shape)
        along = reference.slope(
            lambda x: (reference.batch_norm(x, scale, bias, EPSILON) * dy).sum(), x, direction
        )
        assert (dx * direction).sum() == pytest.approx(along)
    gpu.assert_close(gradient, dx, slack=slack)
    # These sums can cancel, and each term carries the rounding of the saved mean.
    limit = count * (1e-6 + np.spacing(np.float32(mean)) / 2)
    np.testing.assert_allclose(results[0].read(), count * channel_mean(dy * normal), 0, limit)
    np.testing.assert_allclose(results[1].read(), count * channel_mean(dy), 0, limit)


@pytest.mark.parametrize(
    ("shape", "type", "layout"),
    [
        ((1, 1, 1, 1), "float", "first"),
        ((7, 40, 1, 1), "float", "first"),
        ((3, 2, 683), "half", "gaps"),
        ((1, 2, 32, 64), "float", "first"),
        ((5, 3, 33, 31), "bfloat16", "last"),
        ((2, 3, 4, 5, 7), "float", "last"),
        ((16, 8, 26, 26), "float", "first"),
        pytest.param((1, 1, 1100, 1001), "float", "first", marks=pytest.mark.long),
        pytest.param((4, 1030, 7, 7), "half", "first", marks=pytest.mark.long),
        pytest.param((64, 64, 112, 112), "float", "first", marks=pytest.mark.card),
        pytest.param((256, 3, 224, 224), "half", "last", marks=pytest.mark.card),
    ],
)
def test_batch_norm(shape, type, layout):
    check_batch_norm(shape, type, layout)


def test_batch_norm_far_from_zero():
    """The squares are 10^8 and the variance is 2, so a sum of squares would keep no digit."""
    check_batch_norm((6, 2, 40, 40), mean=1e4, slack=50)


def test_batch_norm_with_byte_offsets_past_2_to_the_31():
    check_batch_norm((2, 3, 5, 5), far=600_000_000)


def test_training_in_place_replaces_rubbish_in_the_running_values():
    x = np.random.default_rng(0).integers(0, 9, (5, 2, 30, 30)).astype(float)
    each = (1, 2, 1, 1)
    both, ones, mean, variance = Array(x), Array(np.ones(each)), Array(each), Array(each)
    operands = (*both, *both, *ones, ones, 1.0, mean, variance, EPSILON, None, None)
    call("BatchNormalizationForwardTraining", HANDLE, BY_CHANNEL, ONE, ZERO, *operands)
    gpu.assert_close(both, reference.batch_norm(x, 1, 1, EPSILON))
    gpu.assert_close(mean, channel_mean(x))
    gpu.assert_close(variance, x.var((0, 2, 3), ddof=1, keepdims=True))


@pytest.mark.parametrize(
    ("shape", "radius", "layout"),
    [
        ((1, 1, 1, 1), 0, "first"),
        ((2, 3, 4, 5), 5, "gaps"),
        ((2, 11, 5, 3), 2, "last"),
        pytest.param((1, 96, 55, 55), 2, "first", marks=pytest.mark.long),
    ],
)
def test_response_norm(shape, radius, layout):
    random = np.random.default_rng(0)
    x, dy = device.rounded(random.normal(size=(2, *shape)), "float")
    bias, alpha, beta = 2.0, 0.3, 0.75
    settings, window = gpu.create("LRNDescriptor"), 2 * radius + 1
    call("SetLRNDescriptor", settings, 1, window, window * alpha, beta, bias)
    source, y, gradient, dx = Array(x, layout=layout), Array(shape), Array(dy), Array(shape)
    space = gpu.workspace(gpu.size("LRNGetWorkSpaceSize", y.descriptor))
    for rest in [(False, None), (True, space)]:
        call("LRNForward", HANDLE, settings, ONE, *source, ZERO, *y, *rest)
        gpu.assert_close(y, reference.response_norm(x, radius, bias, alpha, beta))
    call("LRNBackward", HANDLE, settings, ONE, *y, *gradient, *source, ZERO, *dx, space)

    def weighted(x):
        return (reference.response_norm(x, radius, bias, alpha, beta) * dy).sum(1)

    channels = np.eye(shape[1])[..., None, None]
    gpu.assert_close(dx, np.stack([reference.slope(weighted, x, one) for one in channels], 1))
    space.read()
