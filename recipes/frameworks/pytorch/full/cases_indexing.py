"""Copies, element-wise loops, indexing and embeddings."""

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
    agree,
    deterministically,
    fixed,
    numbers,
    on_both,
    places,
)
from rocmbuild_full import case, equal
from torch.nn import functional

ROWS = [(9, 1), (300, 1), (12, 20), (300, 20), (130, 70), (40, 1030)]
# Up to 3,072 indices a block takes them in batches, of 16 waves' worth. More are sorted first.
LOOKUPS = (50, 3000, 3073, 9000)


def loops(values):
    """Take the loops for vectors of 4, 2 and 1, for strides, for broadcasts and for mixed types."""
    flat = values.flatten()
    shifted = [flat[start:] + flat[start:].flip(0) for start in (0, 2, 1)]
    return [shifted, values.t() * values.t()[:1], values[:, ::2] - 1, values + (values.abs() > 1)]


def joins(rows):
    many = [rows[:, start : start + 1] for start in range(min(rows.shape[1], 150))]
    flat = rows.flatten()
    return [
        torch.cat([rows, rows], 1),
        torch.cat([flat[1:], flat]),
        torch.cat(many),
        torch.stack([rows, rows]),
    ]


def split_and_chunk(rows):
    sizes = [1, len(rows) - 3, 2]
    parts = [rows.new_empty(size, rows.shape[1]) for size in sizes]
    torch.split_with_sizes_copy(rows, sizes, out=parts)
    return [parts, torch._chunk_cat([rows, rows[:5].clone()], 0, 4)]


def masks(rows):
    mask = rows > 0
    return [rows[mask], rows.masked_fill(mask, 3), rows.masked_scatter(mask, fixed(rows))]


def nonzero(rows):
    flags = rows > 0
    fixed_size = [flags.nonzero_static(size=size) for size in (3, flags.numel())]
    return [flags.nonzero(), fixed_size, flags[:0].nonzero_static(size=2)]


def repeated(rows):
    """Return indices of rows, of which each comes many times."""
    return places(rows, len(rows) // 100 + 3, len(rows))


def shuffled(rows):
    return fixed(rows, len(rows)).cpu().argsort(stable=True).to(rows.device)


def spread(rows):
    return places(rows, len(rows) // 4, *rows.shape)


def reductions(rows):
    kinds = ("prod", "mean", "amax", "amin")
    near_one, index = 1 + rows / 64, spread(rows)
    scattered = [near_one.scatter_reduce(0, index, near_one, kind) for kind in kinds]
    return [scattered, [near_one.index_reduce(0, index[:, 0], near_one, kind) for kind in kinds]]


def ranges(like):
    count, options = like.numel(), {"device": like.device, "dtype": like.dtype}
    corners = [
        make(count // 70, 50, 2, device=like.device)
        for make in (torch.tril_indices, torch.triu_indices)
    ]
    steps = [torch.arange(count, **options), torch.linspace(-3, 5, count, **options)]
    return [corners, steps, torch.logspace(0, 1, count, **options), torch.eye(70, **options)]


def bags(table, weights, mode):
    count = len(weights)
    starts = torch.tensor([0, 1, 1, count // 3], device=table.device)
    weights = weights if mode == "sum" else None
    chosen = places(table, len(table), count)
    return functional.embedding_bag(chosen, table, starts, mode=mode, per_sample_weights=weights)


def embedded(table, **options):
    return [
        functional.embedding(places(table, len(table), count), table, **options)
        for count in LOOKUPS
    ]


def by_frequency(table):
    return embedded(table, scale_grad_by_freq=True)


def renormed(table):
    table = table.clone()
    return [embedded(table, max_norm=1.5), table]


add_table({"loops": loops}, [(70, 73)], (*FLOATS, COMPLEX, *INTEGERS), backward=False)
add_table({"cat": joins}, ROWS[2:], (FLOAT, HALF, DOUBLE, torch.uint8), backward=False)
add_table({"split_and_chunk": split_and_chunk}, ROWS, (FLOAT, HALF), backward=False)
add_table({"masks": masks}, [*ROWS, (300, 1030)], (FLOAT, HALF))
add_table({"nonzero": nonzero}, [*ROWS, (700, 1030)], backward=False)
add_table({"ranges": ranges}, [(700,), (70_000,)], (FLOAT, DOUBLE), backward=False)
add_table(
    {
        "index": lambda rows: [rows[repeated(rows)], rows[:, places(rows, rows.shape[1], 50)]],
        "index_select": lambda rows: rows.index_select(0, repeated(rows)),
        "index_add": lambda rows: rows.index_add(0, spread(rows)[:, 0], rows * 2),
        "index_put": lambda rows: rows.index_put((repeated(rows),), rows, accumulate=True),
        "gather": lambda rows: rows.gather(0, spread(rows)),
        "scatter_add": lambda rows: rows.scatter_add(0, spread(rows), rows),
    },
    ROWS,
    (FLOAT, HALF, DOUBLE, torch.int64),
    looser=3,
)
add_table(
    {
        "index_copy": lambda rows: rows.index_copy(0, shuffled(rows), rows),
        "index_fill": lambda rows: rows.index_fill(0, shuffled(rows)[:5], 7),
        "deterministic_put": deterministically(
            lambda rows: rows.index_put((shuffled(rows),), rows)
        ),
        "deterministic_add": deterministically(
            lambda rows: rows.scatter_add(0, spread(rows), rows)
        ),
        "take_put": lambda rows: rows.put(spread(rows), rows.take(spread(rows)), accumulate=True),
        "repeat_interleave": lambda rows: rows.repeat_interleave(places(rows, 4, len(rows)), 0),
        "rearrange": lambda rows: [rows.flip(0, 1), rows.roll(5, 0), rows.tril(3), rows.triu(-2)],
        "unfold": lambda rows: [rows.unfold(0, 4, 1), rows.unfold(0, 2, 3)],
    },
    ROWS,
)
add_table({"long_repeats": lambda rows: rows.repeat_interleave(places(rows, 200, 40))}, [(40,)])
add_table({"scatter_reduce": reductions}, ROWS[:-1], (FLOAT, DOUBLE), backward=False)
add_table({"cross": partial(torch.linalg.cross, dim=1)}, [[(700, 3)] * 2], (FLOAT, COMPLEX))

TABLES = [(40, 7), (500, 130)]
add_table({"embedding": partial(embedded, padding_idx=3)}, TABLES, (FLOAT, BRAIN, DOUBLE), looser=2)
add_table({"embedding_by_frequency": by_frequency}, TABLES)
add_table({"embedding_renorm": renormed}, [(40, 7), (40, 300)], backward=False)
add_table(
    {f"embedding_bag_{mode}": partial(bags, mode=mode) for mode in ("sum", "mean", "max")},
    [[table, (count,)] for table in TABLES for count in (50, 4000)],
    (FLOAT, DOUBLE),
)


@case()
def casts():
    types = (*FLOATS, *INTEGERS, COMPLEX, torch.bool, torch.float8_e4m3fn, torch.float8_e5m2)
    values = torch.rand(2, 1100, generator=torch.manual_seed(0)) * 100
    for source in types:
        given = values.to(source)
        for target in types:
            if source != COMPLEX or target in (COMPLEX, torch.bool):
                agree(given.cuda().to(target), given.to(target), 0, f"{source} to {target}")


@case(dtype={"uint8": torch.uint8, "int16": torch.int16, "int32": torch.int32})
def narrow_atomics(dtype):
    rows = numbers((300, 21), dtype)
    on_both(lambda given: given.scatter_add(0, spread(given), given), rows)
    on_both(lambda given: given.scatter_reduce(0, spread(given), given, "amax"), rows)


@case()
def copies_from_the_host():
    """The runtime stages small copies, and pins the pages of large ones."""
    for count in (1, 1000, 3_000_001):
        values = torch.arange(count, dtype=torch.int32)
        for source in (values, values.pin_memory()):
            equal((source.cuda(non_blocking=True) + 1).cpu().numpy(), values.numpy() + 1)
