"""Check sorts. Those of rows reach rocPRIM's merge sort, which a compiler that loses a clamp
breaks."""

import functools
from typing import Callable

import numpy as np

from ._compare import compare, noise
from ._interface import Array, BaseBackend, Checks

# The merge of blocks starts at 1,024 values.
TABLES = ((32, 32), (7, 500), (2, 4500))


def one_row(sort: Callable[[Array], Array]) -> str:
    for count in (65, 5000, 100003):
        values = noise(count)
        compare(f"a sort of {count} values", sort(values), np.sort(values), 0)
    return "3 sizes, all exact"


def rows(backend: BaseBackend) -> str:
    for height, width in TABLES:
        # No two values are equal, so only one order is right.
        ranks = np.random.RandomState(width).permutation(height * width).reshape(height, width)
        table = (ranks - ranks.size // 3).astype(np.float32)
        values, order = backend.sort_rows(table)
        compare(f"the sort of {height}x{width} values", values, np.sort(table), 0)
        compare(f"the argsort of {height}x{width} values", order, np.argsort(table), 0)
    return f"sort and argsort of {len(TABLES)} shapes, all exact"


def distinct_rows(unique: Callable[[Array], Array]) -> str:
    for height in (1100, 5000):
        table = np.round(noise(height, 3) * 3) + np.float32(20)
        expected = np.unique(table, axis=0)
        compare(f"the list of distinct rows among {height}", unique(table), expected, 0)
    return "2 sizes, all exact"


def checks(backend: BaseBackend) -> Checks:
    found: Checks = []
    if backend.sort is not None:
        found.append(("sorting", functools.partial(one_row, backend.sort)))
    found.append(("sorting rows", functools.partial(rows, backend)))
    if backend.unique_rows is not None:
        found.append(("unique rows", functools.partial(distinct_rows, backend.unique_rows)))
    return found
