"""Reductions, scans and softmax: within a wave, within a block and across blocks."""

from functools import partial

import torch
from both import (
    BRAIN,
    COMPLEX,
    DOUBLE,
    FLOAT,
    FLOATS,
    HALF,
    INTEGERS,
    add_table,
    deterministically,
    fixed,
    places,
)

# Odd and even widths decide how many elements a thread loads and stores at once.
ROWS = [(3, 70), (130, 96), (600, 33), (66, 1026), (2100, 64), (2, 5000), (3, 70_001)]
# Several blocks share one result only where each thread would get hundreds of elements.
LONG = [(1, 2_400_001), (70_000, 32)]
SCANS = [(3, 70), (600, 33), (9, 1026), (1, 1000), (1, 70_001)]
# A wave holds a row of up to 1,024. Longer rows are kept in shared memory if they fit and are
# aligned. A row of 1,136 floats and its sums end just past a multiple of 512 bytes.
SOFTMAX = [(37, 2**power - 1) for power in range(1, 11)]
SOFTMAX += [(5, 1024), (3, 1025), (3, 1136), (3, 4096), (2, 16_000), (2, 50_257)]


def along_both(function, **options):
    return lambda rows: [function(rows, dim=dim, **options) for dim in (0, 1)]


def each(names):
    return {name: along_both(getattr(torch, name)) for name in names.split()}


def norms(rows):
    orders = (0, 1, 2, 3.5, float("inf"), float("-inf"))
    return [torch.linalg.vector_norm(rows, order, dim) for order in orders for dim in (0, 1)]


def truths(rows):
    return [along_both(torch.any)(rows > 1.99), along_both(torch.all)(rows > -1.99)]


def segments(values, reduction):
    lengths = torch.tensor([1, 700, 33, len(values) - 734], device=values.device)
    return torch.segment_reduce(values, reduction, lengths=lengths)


def masked_softmax(rows):
    hidden = places(rows, 4, *rows.shape) == 0
    hidden[:, 0] = False
    return torch._masked_softmax(rows, hidden, 1, 2).masked_fill(hidden, 0)


add_table(each("sum mean"), ROWS, (*FLOATS, COMPLEX))
add_table(each("amax amin"), ROWS, (*FLOATS, *INTEGERS), backward=False)
add_table(each("argmax argmin max min"), ROWS, (FLOAT, HALF, torch.int64), backward=False)
add_table(each("nansum logsumexp"), ROWS)
add_table(each("sum count_nonzero"), ROWS, (torch.int64, torch.uint8, torch.bool))
add_table(each("aminmax"), ROWS, (FLOAT, torch.int32), backward=False)
add_table(each("var_mean"), ROWS, (FLOAT, DOUBLE))
add_table(each("std"), ROWS, (FLOAT, HALF), backward=False)
add_table({"norm": norms, "any_all": truths}, ROWS, backward=False)
add_table({"prod": lambda rows: along_both(torch.prod)(1 + rows / 64)}, ROWS[:-1], looser=10)
add_table(
    {
        "long_sum": lambda rows: [rows.abs().sum(), rows.sum(0), rows.abs().sum(1)],
        "long_argmax": lambda rows: [rows.argmax(), rows.max(0), torch.aminmax(rows)],
        "long_var": lambda rows: [rows.var(), rows.var(0, correction=0), rows.norm()],
    },
    LONG,
    backward=False,
)

add_table(each("cumsum"), SCANS, (FLOAT, DOUBLE, COMPLEX, torch.int64))
add_table(each("cummax cummin"), SCANS, (FLOAT, torch.int32))
add_table(each("logcumsumexp"), SCANS, backward=False)
add_table({"cumprod": lambda rows: along_both(torch.cumprod)(1 + rows / 256)}, SCANS[:-1])
add_table(
    {"deterministic_cumsum": deterministically(partial(torch.cumsum, dim=0))},
    [(100,), (9000,), (700_001,)],
    (FLOAT, DOUBLE),
    backward=False,
)
add_table(
    {
        f"segment_{kind}": partial(segments, reduction=kind)
        for kind in ("sum", "mean", "max", "min")
    },
    [(3000,), (800, 5)],
)

add_table(
    {name: partial(getattr(torch, name), dim=1) for name in ("softmax", "log_softmax")},
    [*SOFTMAX, (2, 70, 33), (3, 5, 1100), (2, 1100, 3)],
    (FLOAT, HALF, BRAIN, DOUBLE),
    looser=2,
)
add_table(
    {"softmax_to_float": lambda rows: (rows + fixed(rows)).softmax(1, dtype=FLOAT)},
    [(9, 100), (3, 1025), (3, 4096), (2, 70, 33)],
    (HALF,),
)
add_table({"masked_softmax": masked_softmax}, [(9, 30), (9, 100), (3, 1025)])
