"""Norms, pooling, resampling, PyTorch's own convolutions and recurrent cells, with gradients."""

from functools import partial

import torch
from both import BRAIN, DOUBLE, FLOAT, HALF, add_layers, add_table, numbers, on_both, places
from rocmbuild_full import case
from torch import nn
from torch.nn import functional

aten = torch.ops.aten
# A layer norm's gradients change their kernels at 128 and 32,768 rows.
ROWS = [(3, 70), (127, 96), (130, 33), (600, 1024), (2, 5000), (32_768, 8)]
# A group norm's do at 128 images, and at 512 pixels. Blocks share a channel of a large batch.
IMAGES = [(1, 8, 40, 40), (4, 96, 9, 7), (130, 8, 3, 3), (2, 320, 8, 8), (9, 32, 30, 31)]
LINES = [(2, 3, 9), (3, 20, 1100)]
VOLUMES = [(2, 4, 6, 8, 10), (1, 6, 7, 19, 35)]


def same(layer):
    return lambda _: layer


def resampling(modes, **options):
    return {
        f"{mode}{'_'.join(['', *options])}_{factor}": same(
            Resample(mode=mode, scale_factor=factor, **options)
        )
        for mode in modes.split()
        for factor in (2, 0.75)
    }


class Resample(nn.Module):
    def __init__(self, **options):
        super().__init__()
        self.options = options

    def forward(self, values):
        return functional.interpolate(values, **self.options)


def padding(dimensions):
    modes = ("reflect", "replicate")
    return {
        f"{mode}{dimensions}d": partial(functional.pad, pad=(1, 2) * dimensions, mode=mode)
        for mode in modes
    }


def unpooled(values):
    dimensions = values.dim() - 2
    pooled, where = getattr(functional, f"max_pool{dimensions}d")(values, 2, return_indices=True)
    return getattr(functional, f"max_unpool{dimensions}d")(
        pooled, where, 2, output_size=values.shape[2:]
    )


def fractional(values):
    dimensions = values.dim() - 2
    draws = places(values, 16, *values.shape[:2], dimensions).to(values) / 16 + 1 / 128
    pool = getattr(functional, f"fractional_max_pool{dimensions}d")
    return pool(values, 2, output_size=3, _random_samples=draws)


def sampled(values, grid):
    modes = ("bilinear", "bicubic") if values.dim() == 4 else ("bilinear",)
    edges = ("zeros", "border", "reflection")
    return [
        functional.grid_sample(values, grid * 0.6, mode, edge, False)
        for mode in modes
        for edge in edges
    ]


def weight_norm(rows):
    return [torch._weight_norm(rows, rows[:, :1] * 2, 0), torch._weight_norm(rows, rows[:1] * 2, 1)]


add_layers({"LayerNorm": lambda shape: nn.LayerNorm(shape[1])}, ROWS, (FLOAT, HALF, DOUBLE), 2)
add_layers(
    {
        "BatchNorm1d": lambda shape: nn.BatchNorm1d(shape[1]),
        "GroupNorm1d": lambda shape: nn.GroupNorm(2, shape[1]),
    },
    [(5, 70), (127, 96), (130, 34), (300, 1200), (9000, 8)],
    looser=4,
)
add_layers(
    {"BatchNorm2d": lambda shape: nn.BatchNorm2d(shape[1])}, IMAGES, (FLOAT, HALF, DOUBLE), 2
)
add_layers({"GroupNorm": lambda shape: nn.GroupNorm(2, shape[1])}, IMAGES, (FLOAT, HALF), 2)
add_layers(
    {
        "BatchNorm2d_eval": lambda shape: nn.BatchNorm2d(shape[1]).eval(),
        "InstanceNorm2d": lambda shape: nn.InstanceNorm2d(shape[1], affine=True),
        "PReLU": lambda shape: nn.PReLU(shape[1]),
        "GLU": same(nn.GLU(1)),
        "MaxPool2d": same(nn.MaxPool2d(3, 2, 1)),
        "AvgPool2d": same(nn.AvgPool2d(3, 2, 1)),
        "AvgPool2d_unpadded": same(nn.AvgPool2d(3, 2, 1, ceil_mode=True, count_include_pad=False)),
        "AdaptiveAvgPool2d": same(nn.AdaptiveAvgPool2d((2, 3))),
        "AdaptiveMaxPool2d": same(nn.AdaptiveMaxPool2d((2, 3))),
        "Unfold": same(nn.Unfold(3, padding=1, stride=2)),
    },
    IMAGES[:-1],
)
add_layers(resampling("nearest nearest-exact bilinear bicubic"), IMAGES[:2])
add_layers(resampling("bilinear bicubic", antialias=True), IMAGES[:2])
add_layers(
    {
        "AvgPool2d": same(nn.AvgPool2d(3, 2, 1)),
        "AdaptiveAvgPool2d": same(nn.AdaptiveAvgPool2d((2, 3))),
        "nearest": same(nn.Upsample(scale_factor=2)),
        "bilinear": same(nn.Upsample(scale_factor=2, mode="bilinear")),
    },
    IMAGES[:2],
    (HALF, BRAIN, DOUBLE),
    2,
)
add_layers(
    {f"line_{name}": make for name, make in resampling("nearest linear").items()}, LINES, looser=4
)
add_layers(
    {f"volume_{name}": make for name, make in resampling("nearest trilinear").items()}, VOLUMES
)
add_table(
    {
        "max_pool3d": partial(functional.max_pool3d, kernel_size=3, stride=2, padding=1),
        # Windows that move by one, that overlap, and that do not.
        "avg_pool3d": lambda values: [functional.avg_pool3d(values, 3, step) for step in (1, 2, 3)],
        "adaptive_avg_pool3d": lambda values: [
            functional.adaptive_avg_pool3d(values, size) for size in (2, 5)
        ],
        "adaptive_max_pool3d": lambda values: [
            functional.adaptive_max_pool3d(values, size) for size in (2, 5)
        ],
        "max_unpool3d": unpooled,
        "fractional_max_pool3d": fractional,
        **padding(3),
    },
    VOLUMES,
)
add_table({"max_unpool2d": unpooled, "fractional_max_pool2d": fractional, **padding(2)}, IMAGES[:2])
add_table(padding(1), LINES)
add_table(
    {"grid_sample": sampled},
    [[(2, 3, 9, 11), (2, 20, 30, 2)], [(2, 3, 5, 6, 7), (2, 7, 8, 9, 3)]],
    (FLOAT, DOUBLE),
)
add_table({"weight_norm": weight_norm}, ROWS[:-1], (FLOAT, DOUBLE))

for size, step in ((1, 1), (3, 1), (3, 2), (5, 1), (4, 3)):
    add_table(
        {
            f"depthwise2d_{size}_by_{step}": partial(
                functional.conv2d, stride=step, padding=1, groups=6
            )
        },
        [[(batch, 6, 13, 14), (12, 1, size, size)] for batch in (1, 3, 20)],
        (FLOAT, HALF, DOUBLE),
    )
# PyTorch's own convolutions, called by name, since conv2d may choose others.
add_table(
    {
        "slow_conv2d": lambda images, filters: aten.thnn_conv2d(
            images, filters, [3, 3], None, [2, 1], [1, 1]
        ),
        "dilated2d": lambda images, filters: aten.slow_conv_dilated2d(
            images, filters, [3, 3], None, [1, 1], [2, 2], [2, 2]
        ),
        "transposed2d": lambda images, filters: aten.slow_conv_transpose2d(
            images, filters, [3, 3], None, [2, 2], [1, 1]
        ),
    },
    [[(2, 6, 19, 14), (6, 6, 3, 3)]],
    (FLOAT, HALF, DOUBLE),
)
add_layers(
    {
        "Conv3d": lambda shape: nn.Conv3d(shape[1], 5, 3, padding=1),
        "ConvTranspose3d": lambda shape: nn.ConvTranspose3d(shape[1], 3, 3, 2),
        "depthwise3d": lambda shape: nn.Conv3d(shape[1], shape[1], 3, padding=1, groups=shape[1]),
        "depthwise3d_strided": lambda shape: nn.Conv3d(shape[1], shape[1], 2, 2, groups=shape[1]),
    },
    VOLUMES,
    (FLOAT, DOUBLE),
)
add_layers(
    {
        kind.__name__: lambda shape, kind=kind: kind(shape[2], 70, bidirectional=True)
        for kind in (nn.LSTM, nn.GRU, nn.RNN)
    },
    [(3, 9, 20)],
    (FLOAT, HALF),
    2,
)


def synchronised(images, weight, bias, slope):
    """Take the steps of SyncBatchNorm, as if each half of the batch were on another GPU."""
    halves = [torch.batch_norm_stats(half, 1e-5) for half in images.chunk(2)]
    counts = torch.full((2,), images[:, 0].numel() // 2, device=images.device)
    means, scales = (torch.stack(parts) for parts in zip(*halves, strict=True))
    mean, scale = torch.batch_norm_gather_stats_with_counts(
        images, means, scales, None, None, 0.1, 1e-5, counts.float()
    )
    sums = torch.batch_norm_backward_reduce(slope, images, mean, scale, weight, True, True, True)
    by_image = torch.batch_norm_backward_elemt(
        slope, images, mean, scale, weight, *sums[:2], counts.int()
    )
    return [torch.batch_norm_elemt(images, weight, bias, mean, scale, 1e-5), by_image, *sums[2:]]


@torch.enable_grad()
def unsynchronised(images, weight, bias, slope):
    inputs = [value.requires_grad_() for value in (images, weight, bias)]
    output = functional.batch_norm(images, None, None, weight, bias, training=True)
    return [output, *torch.autograd.grad(output, inputs, slope)]


@case(layout={"contiguous": torch.contiguous_format, "channels_last": torch.channels_last})
def sync_batch_norm(layout):
    torch.manual_seed(0)
    for shape in ((4, 96, 9, 7), (130, 8, 3, 3), (8, 32, 30, 31)):
        images, slope = (numbers(shape).contiguous(memory_format=layout) for _ in range(2))
        weight, bias = numbers((2, shape[1]))
        on_both(synchronised, images, weight, bias, slope, backward=False, reference=unsynchronised)


@case(width=[24, 21])
def fused_transformer_layer(width):
    """In evaluation PyTorch fuses the layer, and drops the padding of a masked batch."""
    torch.manual_seed(0)
    layer = nn.TransformerEncoderLayer(width * 2, 2, 64, batch_first=True)
    encoder, tokens = nn.TransformerEncoder(layer, 1).eval(), numbers((3, 40, width * 2))
    padded = torch.arange(40) >= torch.tensor([[40], [7], [33]])

    def encode(model, given, mask):
        return [model(given), model(given, src_key_padding_mask=mask)]

    on_both(encode, encoder, tokens, padded, backward=False)
