"""TensorFlow ends the process at a missing name, and at a bad status of most calls. So a refusal
must come from a call whose status it turns into an error."""

from ctypes import byref, c_float, c_int, c_size_t
from pathlib import Path

import device
import gpu
import pytest
from check_convolution import Performance, settings_of
from convolutions import Case
from gpu import BAD_PARAMETER, HANDLE, NOT_IMPLEMENTED, ONE, ZERO, call

SMALL = [(1, 4, 5, 5), (2, 4, 3, 3), (1, 2, 3, 3)]
INT8 = 3


@pytest.fixture
def refused(capfd):
    def expect(status, cause, name, *arguments):
        with pytest.raises(gpu.Refused, match=str(status)):
            call(name, *arguments)
        message = capfd.readouterr().err
        assert message.startswith(f"rocmbuild-kernels: miopen{name}: ")
        assert cause in message

    return expect


def test_every_name_that_tensorflow_looks_up_exists():
    names = Path(__file__).with_name("tensorflow_names.txt").read_text().splitlines()[1:]
    assert len(names) > 100
    assert [name for name in names if not hasattr(device.LIBRARY, name)] == []


@pytest.mark.parametrize(
    ("change", "status", "cause"),
    [
        ({"type": INT8}, NOT_IMPLEMENTED, "only in float, half and bfloat16"),
        ({"x": (1 << 11, 4, 512, 512)}, NOT_IMPLEMENTED, "fewer than 2^31 elements"),
        ({"x": (1 << 30,) * 4}, NOT_IMPLEMENTED, "fewer than 2^31 elements"),
        ({"padding": 1 << 30}, NOT_IMPLEMENTED, "shorter than 2^29"),
        ({"alpha": byref(c_float(2))}, NOT_IMPLEMENTED, "alpha must be 1"),
        ({"x": (1, 3, 5, 5)}, BAD_PARAMETER, "does not fit the channels"),
        ({"x": (1, 4, 5)}, BAD_PARAMETER, "differ in their dimensions"),
        ({"x": (1, 4, -5, 5)}, BAD_PARAMETER, "negative"),
        ({"groups": 0}, BAD_PARAMETER, "groups"),
        ({"stride": 0}, BAD_PARAMETER, "not positive"),
    ],
)
def test_a_convolution_is_refused_only_when_it_is_run(refused, change, status, cause):
    change = {"x": SMALL[0], "alpha": ONE, "type": "float"} | change
    alpha = change.pop("alpha")
    settings = settings_of(Case(filters=2, window=(3, 3), **change))
    x, w, y = (gpu.describe(change["type"], shape) for shape in [change["x"], *SMALL[1:]])
    size = gpu.size("ConvolutionForwardGetWorkSpaceSize", HANDLE, w, x, settings, y)
    found, best = c_int(), Performance()
    operands = (x, None, w, None, settings)
    query = (y, None, 1, byref(found), byref(best), None, size, False)
    call("FindConvolutionForwardAlgorithm", HANDLE, *operands, *query)
    rest = (best.algorithm, ZERO, y, None, None, c_size_t(0))
    refused(status, cause, "ConvolutionForward", HANDLE, alpha, *operands, *rest)


def test_a_fusion_plan_is_refused_only_when_it_is_compiled(refused):
    x, activation = gpu.describe("float", SMALL[0]), gpu.create("ActivationDescriptor")
    call("SetActivationDescriptor", activation, 3, 0.0, 0.0, 0.0)
    plan, arguments = gpu.create("FusionPlan", 0, x), gpu.create("OperatorArgs")
    call("CreateOpBiasForward", plan, byref(c_size_t()), x)
    refused(NOT_IMPLEMENTED, "TF_ROCM_FUSION_ENABLE", "CompileFusionPlan", HANDLE, plan)
    call("DestroyOperatorArgs", arguments)
    call("DestroyActivationDescriptor", activation)


@pytest.mark.parametrize("settings", [(2, 0, 0, 2), (1, 1, 0, 2), (1, 0, 1, 3), (1, 0, 0, 1)])
def test_other_recurrent_layers_are_refused(refused, settings):
    rnn = gpu.create("RNNDescriptor")
    refused(NOT_IMPLEMENTED, "only one layer", "SetRNNDescriptor", rnn, 8, *settings, 1, 0, 1)


def test_too_small_a_workspace_is_refused(refused):
    settings, x = gpu.create("PoolingDescriptor"), gpu.describe("float", SMALL[0])
    call("SetNdPoolingDescriptor", settings, 0, 2, [1, 1], [0, 0], [1, 1])
    operands = (ONE, x, None, ZERO, x, None, True, gpu.Array((99,)), c_size_t(396))
    refused(BAD_PARAMETER, "too small", "PoolingForward", HANDLE, settings, *operands)
