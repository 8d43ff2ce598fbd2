"""Sorts and selections. PyTorch, rocPRIM and Thrust each change their method with the length."""

from functools import partial

import torch
from both import BRAIN, DOUBLE, FLOAT, FLOATS, HALF, INTEGERS, add_table, numbers, on_both, places
from rocmbuild_full import case, equal

# One block sorts up to 4,096. Then blocks are merged, and from 128 rows each has its own block.
SHORT = [(70, 2), (3000, 31), (5, 33), (5, 128), (5, 129), (3, 1023), (3, 1025), (2, 4096)]
LONG = [(1, 4097), (3, 4097), (3, 20_000), (1, 300_000)]
# Above 2**20 elements rocPRIM makes radix passes.
LONGEST = [(1, 1_100_000), (128, 4100)]
# Several blocks share a row from 20,000 elements, or from fewer if there are many rows.
TOP = [(7, 5), (70, 100), (3, 1025), (2, 19_999), (2, 20_000), (1, 150_000), (810, 800)]
# Merges went wrong from about 1,024 elements, when the compiler dropped a clamp.
COUNTS = (100, 1023, 1025, 4097, 20_000)


def stable(rows):
    return [rows.sort(dim=1, stable=True, descending=down) for down in (False, True)]


def checked(rows, found):
    """Return the values, and those at the indices: the places of equal values are not unique."""
    return [found.values, rows.gather(1, found.indices.view(len(rows), -1))]


def top(rows):
    counts = {True: 3, False: rows.shape[1] // 3}
    return [checked(rows, rows.topk(count, 1, largest)) for largest, count in counts.items()]


def with_specials(rows):
    rows = rows.clone()
    for start, special in enumerate(("nan", "inf", "-inf")):
        rows[:, start::17] = float(special)
    return [stable(rows), rows.topk(rows.shape[1] // 2).values, rows.nanmedian(1).values]


def unique(values):
    few = (values.double() * 40).round().to(values.dtype)
    options = {"return_inverse": True, "return_counts": True}
    return [few.unique(), few.unique(**options), few.sign().unique_consecutive(**options)]


def searches(rows):
    steps = rows.sort().values
    return [torch.searchsorted(steps, rows, right=True), torch.bucketize(rows, steps[0])]


def histograms(values):
    """Count in shared memory, and where the bins do not fit there."""
    found = [places(values, bins, len(values)) for bins in (300, 40_000)]
    counts = [[chosen.bincount(), chosen.bincount(values)] for chosen in found]
    return [counts, (found[0] + 0.5).to(values).histc(300, 0, 300)]


table = partial(add_table, backward=False)
table({"short_sort": stable}, SHORT, (*FLOATS, *INTEGERS))
table({"long_sort": lambda rows: rows.sort(stable=True)}, LONG, (FLOAT, HALF, torch.int64))
table({"descending_sort": stable}, LONG[:2], (FLOAT, BRAIN, DOUBLE, torch.int32, torch.uint8))
table({"longest_sort": lambda rows: rows.sort(stable=True)}, LONGEST, (FLOAT, torch.int8))
table(
    {"unstable_sort": lambda rows: checked(rows, rows.sort())},
    SHORT[:4],
    (FLOAT, HALF, torch.int64),
)
table({"sort_columns": lambda rows: rows.sort(dim=0)}, [(20, 7), (300, 7), (5000, 3)])
table({"specials": with_specials}, [(3, 30), (3, 1000), (2, 21_000)], (FLOAT, HALF))
table({"topk": top}, TOP, (FLOAT, HALF))
table({"topk": top}, TOP[:-2], (BRAIN, DOUBLE, torch.int64, torch.uint8))
table(
    {
        "median": lambda rows: [checked(rows, rows.median(1)), rows.median()],
        "kthvalue": lambda rows: checked(rows, rows.kthvalue(rows.shape[1] // 3)),
    },
    TOP[:4],
    (FLOAT, DOUBLE),
)
table({"quantile": lambda rows: rows.quantile(0.3, 1), "searches": searches}, TOP[:4])
table({"unique": unique}, [(count,) for count in COUNTS], (FLOAT, torch.int64))
table({"unique_flags": lambda flags: flags.unique(True, True, True)}, [(5000,)], (torch.bool,))
table({"longest_unique": lambda values: values.unique()}, [(1_100_000,)], (torch.int8,))
table(
    {"isin": lambda values: torch.isin(values, values[:70] * 2)}, [(100,), (5000,)], (torch.int64,)
)
table({"histograms": histograms}, [(100,), (70_001,)], (FLOAT, DOUBLE))


@case(count=COUNTS)
def unique_along_a_dimension(count):
    options = {"return_inverse": True, "return_counts": True}
    rows = torch.randint(9, (count, 3), generator=torch.manual_seed(0))
    for function in (torch.unique, torch.unique_consecutive):
        on_both(partial(function, dim=0, **options), rows)
    on_both(partial(torch.unique, dim=1, **options), rows.t())


@case(dtype={"float16": HALF, "float32": FLOAT, "int8": torch.int8, "int64": torch.int64})
def mode(dtype):
    """Halves were misaligned in shared memory. Above 2,048 elements Thrust sorts each row."""
    torch.manual_seed(0)
    for length in (7, 64, 129, 500, 2048, 5000):
        values = numbers((4, length), dtype)
        # Without a tie, since either value would be right.
        values[:, : length // 2 + 1] = torch.tensor([[-2.25], [0.0], [1.75], [4.5]]).to(dtype)
        on_both(
            lambda rows: checked(rows, rows.mode()),
            values[:, torch.randperm(length)],
            backward=False,
        )


@case()
def mode_of_flags():
    flags = torch.rand(2, 5000, generator=torch.manual_seed(0)) < torch.tensor([[0.3], [0.7]])
    for length in (500, 5000):
        equal(flags[:, :length].cuda().mode().values.tolist(), [False, True])


@case()
def thousands_of_long_rows():
    """From 3,000 rows of keys wider than a byte, rocPRIM first parts them by their lengths."""
    rows = torch.randint(-9000, 9000, (3001, 4097), dtype=torch.int16)
    found = rows.cuda().sort(dim=1, stable=True)
    equal(
        [part.cpu().numpy() for part in found],
        [part.numpy() for part in rows.sort(dim=1, stable=True)],
    )
