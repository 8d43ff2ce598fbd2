"""What the build on Debian's ROCm leaves out or does differently."""

import copy
import importlib
import sys
import warnings
from functools import partial
from unittest import TestCase

import torch
from both import agree, on_both
from rocmbuild_full import case, equal, run

ROCM = 10  # DLPack's kDLROCM
raises = partial(TestCase().assertRaisesRegex, RuntimeError)
close = partial(agree, tolerance=1e-4)


@case()
def miopen_raises():
    images, filters = torch.ones(1, 1, 4, 4).cuda(), torch.ones(1, 1, 2, 2).cuda()
    assert not torch.backends.cudnn.is_available()
    with raises("not compiled with MIOpen"):
        torch.miopen_convolution(images, filters, None, [0, 0], [1, 1], [1, 1], 1, False, False)


@case()
def integer_product():
    """Sums of the extremes are too large for one float, and autocast must not round them."""
    for low, high in ((-128, 128), (-128, -125)):
        left = torch.randint(low, high, (32, 4104), dtype=torch.int8)
        right = torch.randint(low, high, (24, 4104), dtype=torch.int8).t()
        with torch.autocast("cuda"):
            got = torch._int_mm(left.cuda(), right.cuda())
        agree(got, left.int() @ right.int(), 0)


@case()
def scaled_product_raises():
    square, scale = torch.ones(32, 32).cuda().to(torch.float8_e4m3fnuz), torch.ones(()).cuda()
    with raises("only supported on|hipBLASLt"):
        torch._scaled_mm(square, square.t(), scale, scale, out_dtype=torch.float16)


@case()
def preferring_hipblaslt():
    with raises("has not been compiled with cuBLASLt"):
        torch.backends.cuda.preferred_blas_library("cublaslt")


@case()
def tunable_products():
    torch.cuda.tunable.enable()
    torch.cuda.tunable.write_file_on_exit(False)
    try:
        on_both(torch.mm, torch.randn(32, 48), torch.randn(48, 16))
    finally:
        torch.cuda.tunable.enable(False)


@case()
def distributed_is_absent():
    from torch.distributed.tensor import DTensor

    assert not torch.distributed.is_available()
    assert not torch.distributed.is_initialized()
    assert not isinstance(torch.ones(1).cuda(), DTensor)
    run([sys.executable, "-c", "import torch; torch.distributed.device_mesh.DeviceMesh"])


@case()
def custom_operator_with_lists():
    @torch.library.custom_op("features::scaled", mutates_args=())
    def scaled(values: torch.Tensor, factors: list[int] | None) -> list[torch.Tensor]:
        return [values * factor for factor in factors or ()]

    on_both(lambda values: scaled(values, [2, 3])[1], torch.randn(9), backward=False)


@case()
def memory_properties():
    """The software GPU's figures are made up, so only their presence shows."""
    properties = torch.cuda.get_device_properties()
    assert min(properties.memory_clock_rate, properties.memory_bus_width) >= 0


@case()
def version_names_rocm():
    assert "+rocm" in torch.__version__


@case()
def compile_is_eager_and_warns_once():
    with warnings.catch_warnings(record=True) as caught:
        warnings.simplefilter("always")
        for options in ({}, {"mode": "reduce-overhead", "fullgraph": True}):
            values = torch.randn(9)
            sine = torch.compile(lambda angles: angles.sin(), **options)
            close([sine(values), sine(values.cuda())], [values.sin()] * 2)
    assert sum("run eagerly" in str(warning.message) for warning in caught) == 1
    importlib.import_module("torch._inductor.lowering")


@case()
def dlpack():
    values = torch.arange(6.0).cuda()
    assert values.__dlpack_device__() == (ROCM, 0)
    shared = torch.from_dlpack(values)
    assert (shared.device, shared.data_ptr()) == (values.device, values.data_ptr())


@case()
def profiler():
    with torch.profiler.profile() as profile:
        torch.ones(8, 8).cuda().mm(torch.ones(8, 8).cuda())
    assert "aten::mm" in profile.key_averages().table()
    profile.export_chrome_trace("trace.json")


@case()
def streams_and_synchronize():
    stream, values = torch.cuda.Stream(), torch.arange(1000.0).cuda()
    stream.wait_stream(torch.cuda.current_stream())
    with torch.cuda.stream(stream):
        torch.cuda._sleep(1000)
        total = values.sum()
    torch.accelerator.synchronize()
    assert stream.query()
    equal(total.item(), 499500)


@case()
def traced_and_frozen():
    """TorchScript's passes and its fuser are in Debian's half, which was built without ROCm."""
    layers = (torch.nn.Conv2d(3, 4, 3), torch.nn.ReLU(), torch.nn.Sigmoid(), torch.nn.Tanh())
    cpu, images = torch.nn.Sequential(*layers).eval(), torch.randn(1, 3, 8, 8)
    traced = torch.jit.trace(copy.deepcopy(cpu).cuda(), images.cuda())
    for model in (traced, torch.jit.optimize_for_inference(traced)):
        # The fuser takes over after the first runs.
        for _ in range(4):
            close(model(images.cuda()), cpu(images))


@case()
def asynchronous_assertion():
    values = torch.arange(1.0, 9.0).cuda()
    torch._assert_async(values.min())
    equal(values.sum().item(), 36)
