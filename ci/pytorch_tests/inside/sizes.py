"""Sizes at which PyTorch takes other kernels than for its own small samples. Those reduce over
whole wavefronts, and were written for 32 lanes."""

import copy
from functools import partial

import torch
from samples import differentiable, gradients
from torch import nn
from torch.nn import functional
from torch.utils._pytree import tree_leaves, tree_map

ROWS = [(3, 70), (130, 96), (600, 33), (64, 1024), (2100, 64), (2, 5000), (1, 70_000)]
IMAGES = [(1, 8, 40, 40), (4, 96, 9, 7), (130, 8, 3, 3), (300, 40, 1, 1), (2, 320, 8, 8)]


def indices(values, count):
    return (values.detach().abs() * 1000).long() % count


def embedded(table, function, **options):
    chosen = indices(table, min(len(table), 50)).flatten()[:4000]
    return function(chosen.view(1, -1), table[:, :70], **options)


def connectionist_loss(scores):
    scores = scores.flatten()[: scores.numel() // 24 * 24][:4800].view(-1, 3, 8)
    length = len(scores) // 3
    targets = 1 + indices(scores[:length, :, 0].t(), 7)
    return functional.ctc_loss(scores.log_softmax(2), targets, [len(scores)] * 3, [length] * 3)


def along_both(function):
    return lambda rows: [function(rows, 0), function(rows, 1)]


def values_of(function):
    """The places of equal values are not unique."""
    return along_both(lambda rows, dim: function(rows, dim)[0])


ALONG = "sum mean amax argmax logsumexp softmax log_softmax cumsum logcumsumexp count_nonzero"
OF_ROWS = {
    **{name: along_both(getattr(torch, name)) for name in ALONG.split()},
    **{name: values_of(getattr(torch, name)) for name in ("sort", "cummax", "median")},
    "topk": values_of(lambda rows, dim: rows.topk(rows.shape[dim] // 3 + 1, dim)),
    "kthvalue": values_of(lambda rows, dim: rows.kthvalue(rows.shape[dim] // 2 + 1, dim)),
    "var": along_both(partial(torch.var, correction=0)),
    "mode": lambda rows: indices(rows, 9).clamp(max=4).mode(1)[0],
    "norm": lambda rows: [rows.norm(), rows.norm(1, 0), *torch._foreach_norm([rows, rows[0]])],
    "masks": lambda rows: [
        rows[rows > 0],
        (rows > 1).nonzero(),
        (rows > 0).nonzero_static(size=99),
    ],
    "unique": lambda rows: indices(rows, 300).unique(return_inverse=True, return_counts=True),
    "histograms": lambda rows: indices(rows, 300).flatten().bincount(),
    "indexing": lambda rows: [
        rows[indices(rows[:, 0], len(rows))],
        rows.gather(1, indices(rows, 9)),
    ],
    "embedding": partial(embedded, function=functional.embedding),
    "embedding_by_frequency": partial(
        embedded, function=functional.embedding, scale_grad_by_freq=True
    ),
    "embedding_bag": partial(embedded, function=functional.embedding_bag),
    "cross_entropy": lambda rows: functional.cross_entropy(rows, indices(rows[:, 0], 33)),
    "multi_margin": lambda rows: functional.multi_margin_loss(rows, indices(rows[:, 0], 33)),
    "ctc_loss": connectionist_loss,
    "cdist": lambda rows: torch.cdist(rows[:40], rows[:20] + 1, 1.5),
    "weight_norm": lambda rows: [
        torch._weight_norm(rows, rows[:, :1], 0),
        torch._weight_norm(rows, rows[:1], 1),
    ],
}
ROW_LAYERS = {
    "LayerNorm": nn.LayerNorm,
    "RMSNorm": nn.RMSNorm,
    "Linear": lambda width: nn.Linear(width, 17),
    "LSTM": lambda width: nn.LSTMCell(width, 5),
}
IMAGE_LAYERS = {
    "BatchNorm2d": nn.BatchNorm2d,
    "GroupNorm": partial(nn.GroupNorm, 2),
    "PReLU": nn.PReLU,
    "Conv2d": lambda channels: nn.Conv2d(channels, 12, 3, padding=1),
    "dilated": lambda channels: nn.Conv2d(channels, 6, 3, padding=2, dilation=2, groups=2),
    "depthwise": lambda channels: nn.Conv2d(channels, channels, 3, padding=1, groups=channels),
    "ConvTranspose2d": lambda channels: nn.ConvTranspose2d(channels, 4, 4, 2, 1),
    "MaxPool2d": lambda _: nn.MaxPool2d(3, 2, 1),
    "AvgPool2d": lambda _: nn.AvgPool2d(3, 2, 1),
    "AdaptiveAvgPool2d": lambda _: nn.AdaptiveAvgPool2d(2),
    "nearest": lambda _: nn.Upsample(scale_factor=2),
    "bilinear": lambda _: nn.Upsample(scale_factor=2, mode="bilinear"),
    "antialias": lambda _: partial(functional.interpolate, size=5, mode="bicubic", antialias=True),
}


def compare(function, values):
    """Against the CPU in double precision, by the norm, since long sums differ in their order."""
    results = []
    for place in ({"device": "cuda"}, {"dtype": torch.float64}):
        moved = values.to(**place).requires_grad_()
        is_layer = isinstance(function, nn.Module)
        placed = copy.deepcopy(function).to(**place) if is_layer else function
        output = placed(moved)
        inputs = differentiable([moved, list(placed.parameters()) if is_layer else []])
        results.append(
            tree_map(
                lambda tensor: tensor.detach().cpu().double(), [output, gradients(output, inputs)]
            )
        )
    for got, expected in zip(*map(tree_leaves, results), strict=True):
        error = (got - expected).norm()
        assert error <= 1e-3 * (1 + expected.norm()), (
            f"{values.shape}: {error} of {expected.norm()}"
        )


def distinct(shape):
    """Random values without ties, whose gradients could go to either."""
    torch.manual_seed(0)
    count = torch.Size(shape).numel()
    return torch.linspace(-2, 2, count + 1)[torch.randperm(count)].view(shape) + 1 / 1024


def on_rows(make):
    for shape in ROWS:
        compare(make(shape[1]), distinct(shape))


def on_images(make):
    for shape in IMAGES:
        for layout in (torch.contiguous_format, torch.channels_last):
            compare(make(shape[1]), distinct(shape).contiguous(memory_format=layout))


def tests():
    for name, function in OF_ROWS.items():
        yield f"size::{name}", partial(on_rows, lambda _, function=function: function)
    for name, make in ROW_LAYERS.items():
        yield f"size::{name}", partial(on_rows, make)
    for name, make in IMAGE_LAYERS.items():
        yield f"size::{name}", partial(on_images, make)
