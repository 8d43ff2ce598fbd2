"""What the build on Debian's ROCm leaves out or does differently; torchvision and torchaudio."""

import copy
import importlib
import subprocess
import sys
import warnings
from functools import partial
from unittest import TestCase

import torch
import torchaudio
import torchvision
from torch.nn.attention import SDPBackend, sdpa_kernel
from torch.nn.functional import scaled_dot_product_attention

ROCM = 10  # DLPack's kDLROCM
raises = partial(TestCase().assertRaisesRegex, RuntimeError)
close = partial(torch.testing.assert_close, rtol=1e-3, atol=1e-3, check_device=False)


def on_both(function, *tensors):
    got = function(*(tensor.cuda() for tensor in tensors))
    assert got.is_cuda
    close(got, function(*tensors))


def miopen_raises():
    images, filters = torch.ones(1, 1, 4, 4).cuda(), torch.ones(1, 1, 2, 2).cuda()
    assert not torch.backends.cudnn.is_available()
    with raises("not compiled with MIOpen"):
        torch.miopen_convolution(images, filters, None, [0, 0], [1, 1], [1, 1], 1, False, False)


def integer_product():
    """Sums of the extremes are too large for one float, and autocast must not round them."""
    for low, high in ((-128, 128), (-128, -125)):
        left = torch.randint(low, high, (32, 4104), dtype=torch.int8)
        right = torch.randint(low, high, (24, 4104), dtype=torch.int8).t()
        with torch.autocast("cuda"):
            got = torch._int_mm(left.cuda(), right.cuda())
        assert torch.equal(got.cpu(), left.int() @ right.int())


def scaled_product_raises():
    square, scale = torch.ones(32, 32).cuda().to(torch.float8_e4m3fnuz), torch.ones(()).cuda()
    with raises("only supported on|hipBLASLt"):
        torch._scaled_mm(square, square.t(), scale, scale, out_dtype=torch.float16)


def preferring_hipblaslt():
    with raises("has not been compiled with cuBLASLt"):
        torch.backends.cuda.preferred_blas_library("cublaslt")


def tunable_products():
    torch.cuda.tunable.enable()
    torch.cuda.tunable.write_file_on_exit(False)
    try:
        on_both(torch.mm, torch.randn(32, 48), torch.randn(48, 16))
    finally:
        torch.cuda.tunable.enable(False)


def attention_falls_back():
    on_both(partial(scaled_dot_product_attention, is_causal=True), *torch.randn(3, 2, 2, 16, 32))


def fused_attention_raises():
    for backend in (SDPBackend.FLASH_ATTENTION, SDPBackend.EFFICIENT_ATTENTION):
        with sdpa_kernel(backend), raises("No available kernel"):
            scaled_dot_product_attention(*torch.randn(3, 2, 2, 16, 32).half().cuda())


def distributed_is_absent():
    from torch.distributed.tensor import DTensor

    assert not torch.distributed.is_available()
    assert not torch.distributed.is_initialized()
    assert not isinstance(torch.ones(1).cuda(), DTensor)


def custom_operator_with_lists():
    @torch.library.custom_op("features::scaled", mutates_args=())
    def scaled(values: torch.Tensor, factors: list[int] | None) -> list[torch.Tensor]:
        return [values * factor for factor in factors or ()]

    on_both(lambda values: scaled(values, [2, 3])[1], torch.randn(9))


def memory_properties():
    """The software GPU's figures are made up, so only their presence shows."""
    properties = torch.cuda.get_device_properties()
    assert min(properties.memory_clock_rate, properties.memory_bus_width) >= 0


def version_names_rocm():
    assert "+rocm" in torch.__version__


def compile_is_eager_and_warns_once():
    with warnings.catch_warnings(record=True) as caught:
        warnings.simplefilter("always")
        for options in ({}, {"mode": "reduce-overhead", "fullgraph": True}):
            values = torch.randn(9)
            sine = torch.compile(lambda angles: angles.sin(), **options)
            close([sine(values), sine(values.cuda())], [values.sin()] * 2)
    assert sum("run eagerly" in str(warning.message) for warning in caught) == 1
    importlib.import_module("torch._inductor.lowering")


def attention_does_not_warn():
    """In a process of its own, since PyTorch warned only once."""
    call = "import torch; x = torch.ones(1, 1, 8, 8).cuda(); "
    call += "torch.nn.functional.scaled_dot_product_attention(x, x, x)"
    done = subprocess.run([sys.executable, "-c", call], capture_output=True, text=True, check=True)
    assert "not compiled with" not in done.stderr


def dlpack():
    values = torch.arange(6.0).cuda()
    assert values.__dlpack_device__() == (ROCM, 0)
    shared = torch.from_dlpack(values)
    assert (shared.device, shared.data_ptr()) == (values.device, values.data_ptr())


def profiler():
    with torch.profiler.profile() as profile:
        torch.ones(8, 8).cuda().mm(torch.ones(8, 8).cuda())
    assert "aten::mm" in profile.key_averages().table()
    profile.export_chrome_trace("/tmp/trace.json")


def streams_and_synchronize():
    stream, values = torch.cuda.Stream(), torch.arange(1000.0).cuda()
    stream.wait_stream(torch.cuda.current_stream())
    with torch.cuda.stream(stream):
        total = values.sum()
    torch.accelerator.synchronize()
    assert stream.query()
    assert total.item() == 499500


def traced_and_frozen():
    """TorchScript's passes and its fuser are in Debian's half, which was built without ROCm."""
    layers = (torch.nn.Conv2d(3, 4, 3), torch.nn.ReLU(), torch.nn.Sigmoid(), torch.nn.Tanh())
    cpu, images = torch.nn.Sequential(*layers).eval(), torch.randn(1, 3, 8, 8)
    traced = torch.jit.trace(copy.deepcopy(cpu).cuda(), images.cuda())
    for model in (traced, torch.jit.optimize_for_inference(traced)):
        # The fuser takes over after the first runs.
        for _ in range(4):
            close(model(images.cuda()), cpu(images))


def optimizers():
    for options in ({"foreach": True}, {"fused": True}):
        start, ends = torch.randn(300), []
        for device in ("cuda", "cpu"):
            weight = start.to(device, copy=True).requires_grad_()
            optimizer = torch.optim.AdamW([weight], lr=0.1, **options)
            for _ in range(3):
                weight.square().sum().backward()
                optimizer.step()
            ends.append(weight)
        close(*ends)


def random_numbers():
    count = 50_000
    for values, mean, deviation in (
        (torch.rand(count, device="cuda"), 0.5, 12**-0.5),
        (torch.randn(count, device="cuda"), 0, 1),
        (torch.dropout(torch.ones(count, device="cuda"), 0.5, True), 1, 1),
        (torch.multinomial(torch.tensor([3.0, 1.0]).cuda(), count, True), 0.25, 0.75**0.5 / 2),
    ):
        assert abs(values.float().mean() - mean) < 0.02
        assert abs(values.float().std() - deviation) < 0.02
    assert torch.randperm(999, device="cuda").sort()[0].tolist() == list(range(999))


def torchvision_operators():
    corners = torch.rand(60, 2) * 10
    boxes, images = torch.cat([corners, corners + 5], 1), torch.randn(1, 4, 16, 16)
    on_both(partial(torchvision.ops.nms, iou_threshold=0.4), boxes, torch.rand(60))
    for pool in (torchvision.ops.roi_align, torchvision.ops.roi_pool, torchvision.ops.ps_roi_align):
        on_both(partial(pool, output_size=2), images, torch.cat([torch.zeros(60, 1), boxes], 1))
    offsets, filters = torch.randn(1, 18, 14, 14), torch.randn(2, 4, 3, 3)
    on_both(torchvision.ops.deform_conv2d, images, offsets, filters)


def torchaudio_transforms():
    sound = torch.randn(1, 2000)
    for transform in (torchaudio.transforms.MFCC(), torchaudio.transforms.Resample(16000, 8000)):
        on_both(lambda given, transform=transform: transform.to(given.device)(given), sound)


def tests():
    for test in (
        miopen_raises,
        integer_product,
        scaled_product_raises,
        preferring_hipblaslt,
        tunable_products,
        attention_falls_back,
        fused_attention_raises,
        distributed_is_absent,
        custom_operator_with_lists,
        memory_properties,
        version_names_rocm,
        compile_is_eager_and_warns_once,
        attention_does_not_warn,
        dlpack,
        profiler,
        streams_and_synchronize,
        traced_and_frozen,
        optimizers,
        random_numbers,
        torchvision_operators,
        torchaudio_transforms,
    ):
        yield f"feature::{test.__name__}", test
