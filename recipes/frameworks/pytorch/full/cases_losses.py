"""Losses and distances, with more classes than a block has threads."""

from functools import partial

import torch
from both import DOUBLE, FLOAT, HALF, add_table, fixed, places
from torch.nn import functional

SCORES = [(3, 7), (130, 96), (5, 1100)]


def each_reduction(loss):
    return lambda scores: [loss(scores, reduction=kind) for kind in ("none", "mean", "sum")]


def likelihood(scores, reduction):
    classes = scores.shape[min(1, scores.dim() - 1)]
    labels = places(scores, classes, *scores.shape[:1], *scores.shape[2:])
    labels = labels if scores.dim() > 1 else labels[0] * 0 + 3
    weights = fixed(scores, classes).abs() + 1
    return functional.cross_entropy(scores, labels, weights, ignore_index=2, reduction=reduction)


def margin(scores, reduction):
    labels = places(scores, scores.shape[1], len(scores))
    return [
        functional.multi_margin_loss(scores, labels, power, reduction=reduction) for power in (1, 2)
    ]


def label_margin(scores, reduction):
    labels = torch.full(scores.shape, -1, device=scores.device)
    labels[:, :3] = places(scores, scores.shape[1] - 2, len(scores), 1) + labels.new_tensor(
        [0, 1, 2]
    )
    return functional.multilabel_margin_loss(scores, labels, reduction=reduction)


def connectionist(scores):
    steps, batch, classes = scores.shape
    labels = 1 + places(scores, classes - 1, batch, steps // 3)
    lengths = [[longest - number for number in range(batch)] for longest in (steps, steps // 3)]
    return functional.ctc_loss(scores.log_softmax(2), labels, *lengths, reduction="none")


def distances(left, right):
    powers = (1, 1.5, 2, 3, float("inf"))
    direct = partial(torch.cdist, compute_mode="donot_use_mm_for_euclid_dist")
    return [[direct(left, right, power), torch.pdist(left, power)] for power in powers]


add_table(
    {"cross_entropy": each_reduction(likelihood)},
    [(70,), *SCORES, (3, 5, 20, 30)],
    (FLOAT, HALF, DOUBLE),
    looser=2,
)
add_table(
    {"multi_margin": each_reduction(margin), "multilabel_margin": each_reduction(label_margin)},
    SCORES,
    (FLOAT, DOUBLE),
)
# The gradient has other kernels for long inputs.
add_table({"ctc": connectionist}, [(20, 3, 8), (240, 3, 30)], (FLOAT, DOUBLE), looser=40)
add_table({"distances": distances}, [[(9, 5), (4, 5)], [(12, 700), (7, 700)]], (FLOAT, DOUBLE))
