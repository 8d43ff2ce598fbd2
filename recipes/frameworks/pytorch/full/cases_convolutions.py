"""Convolutions on rocmbuild's own kernels, and what those leave to PyTorch's."""

import random
from functools import partial

import torch
from both import (
    BRAIN,
    COMPLEX,
    DOUBLE,
    FLOAT,
    HALF,
    TOLERANCES,
    agree,
    fixed,
    moved,
    name_of,
    on_both,
    results,
)
from rocmbuild_full import case, equal, expect
from torch.nn import functional
from watching import operators, peak_bytes, refusal

TYPES = {name_of(dtype): dtype for dtype in (FLOAT, HALF, BRAIN)}


def layer(images, filters, transposed=False, **options):
    """Return a function, and the shapes of its input, weight and bias."""
    name = f"conv{'_transpose' * transposed}{len(filters) - 2}d"
    channels = filters[1] * options.get("groups", 1) if transposed else filters[0]
    return partial(getattr(functional, name), **options), (images, filters, (channels,))


def made(shapes, dtype):
    torch.manual_seed(0)
    return [torch.randn(shape, dtype=dtype) for shape in shapes]


def by_pytorch(names):
    return sorted(name for name in names if "slow_conv" in name or "depthwise" in name)


def check(function, inputs, is_ours=True):
    """Compare with the CPU, and see whose kernels the GPU's forward pass took."""
    on_both(function, *inputs)
    with operators() as names:
        function(*map(moved, inputs))
    expect(bool(by_pytorch(names)) != is_ours, f"it ran {sorted(names)}")


EDGES = {
    "single": layer((1, 1, 1, 1), (1, 1, 1, 1)),
    "1d": layer((2, 3, 70), (5, 3, 7), stride=2, padding=3, dilation=3),
    "unbatched": layer((3, 9, 8), (4, 3, 3, 2)),
    "3d": layer((2, 4, 5, 6, 7), (6, 2, 2, 3, 2), stride=(1, 2, 3), padding=(1, 0, 2), groups=2),
    "same": layer((2, 3, 9, 9), (4, 3, 4, 2), padding="same", dilation=(1, 3)),
    "long_stride": layer((2, 3, 11, 10), (4, 3, 2, 1), stride=(4, 3)),
    "wide_padding": layer((1, 2, 3, 3), (2, 2, 2, 2), padding=4),
    "dilated_groups": layer((2, 6, 12, 11), (9, 2, 3, 3), dilation=2, groups=3),
    "many_for_each": layer((2, 3, 12, 12), (96, 1, 3, 3), groups=3),
    "past_the_tiles": layer((1, 17, 1, 257), (65, 17, 1, 1)),
    "large_tiles": layer((1, 3, 1, 4600), (127, 3, 1, 2)),
    "sums_in_parts": layer((2, 80, 20, 20), (6, 40, 3, 3), padding=1, groups=2),
    "transposed_1d": layer((2, 4, 19), (4, 3, 8), True, stride=4, padding=2, output_padding=3),
    "transposed_gaps": layer((2, 3, 4, 5), (3, 2, 1, 2), True, stride=3),
    "transposed_past_stride": layer((1, 2, 5, 5), (2, 3, 2, 2), True, dilation=3, output_padding=2),
    "transposed_depthwise": layer((2, 5, 6, 6), (5, 1, 4, 4), True, stride=2, groups=5),
    "transposed_3d": layer((2, 4, 3, 4, 5), (4, 3, 3, 2, 3), True, stride=2, padding=1, groups=2),
}
REAL = {
    "resnet": layer((1, 3, 224, 224), (64, 3, 7, 7), stride=2, padding=3),
    "stable_diffusion": layer((1, 320, 32, 32), (320, 320, 3, 3), padding=1),
    "small_images": layer((128, 32, 8, 8), (64, 32, 3, 3), padding=1),
    "whisper": layer((1, 80, 3000), (384, 80, 3), padding=1),
    "upsampling": layer((2, 128, 16, 16), (128, 64, 4, 4), True, stride=2, padding=1),
}
# Each is made on the device, since a copy to the GPU would close the gaps.
LAYOUTS = {
    "channels_last": lambda values: values.movedim(1, -1).contiguous().movedim(-1, 1),
    "gaps": lambda values: torch.stack([values * 0, values], -1)[..., 1],
    "reversed": lambda values: values.transpose(0, -1).contiguous().transpose(0, -1),
    "repeated": lambda values: values[:1].expand_as(values),
}


@case(name=list(EDGES), dtype=TYPES)
def edge(name, dtype):
    function, shapes = EDGES[name]
    check(function, made(shapes, dtype))


@case(name=list(REAL))
def real_size(name):
    function, shapes = REAL[name]
    check(function, made(shapes, HALF if name in ("stable_diffusion", "whisper") else FLOAT))


@case(seed=list(range(24)))
def sweep(seed):
    chance = random.Random(seed)
    rank, groups, transposed = seed % 3 + 1, chance.choice([1, 1, 2, 5]), bool(seed % 2)
    window, stride, dilation = ([chance.randint(1, 3) for _ in range(rank)] for _ in range(3))
    sizes = [chance.randint(7, [90, 14, 8][rank - 1]) for _ in range(rank)]
    inputs, outputs = chance.randint(2, 12), chance.randint(1, 20)
    filters = (inputs * groups, outputs) if transposed else (outputs * groups, inputs)
    options = {"stride": stride, "dilation": dilation, "padding": chance.randint(0, 3)}
    if transposed:
        options["output_padding"] = [chance.randrange(step) for step in stride]
    images = (chance.randint(1, 3), inputs * groups, *sizes)
    function, shapes = layer(images, (*filters, *window), transposed, groups=groups, **options)
    check(function, made(shapes[: chance.randint(2, 3)], chance.choice([FLOAT, HALF, BRAIN])))


@case(layout=LAYOUTS, name=["1d", "dilated_groups", "transposed_3d"])
def strides(layout, name):
    """The layout is also that of the gradient which the backward pass is given."""
    function, shapes = EDGES[name]

    def run(*inputs):
        given = [*map(layout, inputs[:2]), LAYOUTS["gaps"](inputs[2])]
        output = function(*given)
        expect(output.is_contiguous() or not output.is_cuda, "the output is not contiguous")
        return output, torch.autograd.grad(output, given, layout(fixed(output)))

    inputs = made(shapes, FLOAT)
    want = run(*(values.double().requires_grad_() for values in inputs))
    agree(run(*(values.cuda().requires_grad_() for values in inputs)), want, TOLERANCES[FLOAT])


@case(name=["dilated_groups", "transposed_1d"])
def second_derivatives(name):
    function, shapes = EDGES[name]

    def slopes(*inputs):
        return torch.autograd.grad(function(*inputs).square().sum(), inputs, create_graph=True)

    on_both(slopes, *made(shapes, FLOAT))


@case()
def one_gradient_at_a_time():
    function, shapes = EDGES["transposed_gaps"]
    inputs = made(shapes, FLOAT)
    for place in range(3):

        def run(values, place=place):
            others = [other.to(values) for other in inputs]
            return function(*others[:place], values, *others[place + 1 :])

        on_both(run, inputs[place])


@case()
def mapped_over_weights():
    on_both(torch.vmap(functional.conv2d), *made([(3, 2, 4, 6, 6), (3, 5, 4, 3, 3)], FLOAT))


@case(dtype={"float16": HALF, "bfloat16": BRAIN})
def autocast(dtype):
    function, shapes = EDGES["dilated_groups"]

    def run(*inputs):
        with torch.autocast("cuda", dtype):
            output = function(*inputs)
        equal(output.dtype == dtype, output.is_cuda)
        return output

    on_both(run, *made(shapes, FLOAT), looser=TOLERANCES[dtype] / TOLERANCES[FLOAT])


@case()
def bias_is_added_before_rounding():
    images, filters, bias = (
        torch.tensor(values, dtype=HALF, device="cuda")
        for values in ([[[60000.0], [60000.0]]], [[[1.0], [1.0]]], [-60000.0])
    )
    equal(functional.conv1d(images, filters, bias).item(), 60000)


@case()
def tiny_numbers_are_kept_where_pytorch_keeps_them():
    for dtype, tiny in ((HALF, 2.0**-24), (FLOAT, 2.0**-140)):
        images, filters = torch.full((1, 2, 3), tiny, dtype=dtype), torch.ones(1, 2, 1, dtype=dtype)
        images, filters = images.cuda(), filters.cuda()
        want = images[:, :1] * filters[0, 0] + images[:, 1:]
        equal(functional.conv1d(images, filters).cpu().numpy(), want.cpu().numpy())


@case()
def on_a_stream():
    """The inputs are the results of earlier work on that stream, and a workspace is used again."""
    function, shapes = EDGES["sums_in_parts"]
    with torch.cuda.stream(torch.cuda.Stream()):
        on_both(
            lambda x, *rest: [function(x.sin() * n, *rest) for n in (1, 2)], *made(shapes, FLOAT)
        )


@case(transposed=[False, True])
def no_columns(transposed):
    """With a window of 7 by 7, columns would take 49 times the input."""
    function, shapes = layer((1, 4, 400, 400), (4, 4, 7, 7), transposed, padding=3)
    inputs = [values.cuda() for values in made(shapes, HALF)]
    ours = peak_bytes(lambda: results(function, inputs, backward=True))
    expect(ours < 8 * inputs[0].nbytes, f"it took {ours} bytes")


@case()
def switched_off_with_cudnn():
    """PyTorch's own kernels then take columns, in the backward pass too."""
    function, shapes = layer((1, 4, 40, 40), (4, 4, 7, 7), padding=3)
    inputs = made(shapes, FLOAT)
    with operators() as ours:
        results(function, [values.cuda() for values in inputs], backward=True)
    with torch.backends.cudnn.flags(enabled=False), operators() as theirs:
        results(function, [values.cuda() for values in inputs], backward=True)
    equal(len(by_pytorch(ours)), 0)
    expect(by_pytorch(theirs) == ["_slow_conv2d_backward", "_slow_conv2d_forward"], str(theirs))
    with torch.backends.cudnn.flags(enabled=False):
        check(function, inputs, is_ours=False)


LEFT = {
    "double": (EDGES["dilated_groups"], DOUBLE),
    "transposed_double": (EDGES["transposed_1d"], DOUBLE),
    "depthwise": (layer((2, 6, 12, 12), (6, 1, 3, 3), groups=6), HALF),
    "depthwise_1d": (layer((2, 6, 12), (12, 1, 4), groups=6), BRAIN),
    "very_long_stride": (layer((1, 2, 3), (2, 2, 1100), True, stride=1100), FLOAT),
}


@case(name=list(LEFT))
def left_to_pytorch(name):
    (function, shapes), dtype = LEFT[name]
    check(function, made(shapes, dtype), is_ours=False)


@case()
def complex_numbers():
    """PyTorch makes three real convolutions of it."""
    function, shapes = EDGES["unbatched"]
    check(function, made(shapes, COMPLEX))


@case()
def beyond_32_bit_offsets():
    """The kernels refuse such a stride, which with a single image needs no 4 GiB to test."""
    function, shapes = layer((1, 3, 6, 6), (2, 3, 3, 3))

    def run(images, *rest):
        return function(images.as_strided(images.shape, (2**31, 36, 6, 1)), *rest)

    check(run, made(shapes, HALF), is_ours=False)


@case()
def empty():
    for images, transposed in (((0, 4, 5, 5), False), ((0, 4, 5, 5), True), ((0, 4, 5), False)):
        function, shapes = layer(images, (4, 4, *[2] * (len(images) - 2)), transposed)
        on_both(function, *made(shapes, FLOAT))


@case()
def bad_arguments_get_pytorchs_errors():
    x, w = (torch.ones(shape).cuda() for shape in [(1, 2, 4, 4), (2, 2, 3, 3)])
    for call in (
        lambda: functional.conv2d(x, w.half()),
        lambda: functional.conv2d(x, w.cpu()),
        lambda: functional.conv2d(x.cpu(), w),
        lambda: functional.conv2d(x, w, torch.ones(3).cuda()),
        lambda: functional.conv2d(x, w, torch.ones(2)),
        lambda: functional.conv2d(x, w, groups=2),
        lambda: functional.conv2d(x, w, groups=0),
        lambda: functional.conv2d(x, w, stride=0),
        lambda: functional.conv2d(x, w, stride=(1, 1, 1)),
        lambda: functional.conv2d(x, w, padding=-1),
        lambda: functional.conv2d(x, w, dilation=2),
        lambda: functional.conv2d(x.int(), w.int()),
        lambda: functional.conv_transpose2d(x, w, output_padding=1),
        lambda: functional.conv_transpose2d(x, w, padding=3),
    ):
        ours = refusal(call)
        with torch.backends.cudnn.flags(enabled=False):
            expect(ours == refusal(call), ours)
