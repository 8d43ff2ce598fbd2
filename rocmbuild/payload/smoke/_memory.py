"""Check products and sums in memory that held other values a moment ago, which stale caches get
wrong."""

import functools

import numpy as np

from ._compare import compare
from ._interface import Array, BaseBackend, Checks, SkippedError, Tell

ROUNDS = 8
# Most are small, as large operands push old lines out of a 16 KiB cache by themselves. But ROCm's
# runtime keeps blocks of up to 2 MiB, so only the last of each kind goes back to the driver.
PRODUCTS = ((4, 4, 4), (16, 16, 16), (32, 32, 32), (40, 800, 72), (600, 1000, 4))
SUMS = ((8, 100), (37, 1000), (600, 1000))


def _whole_numbers(random: "np.random.RandomState", *shape: int) -> Array:
    """Return values whose products and sums are exact in any order."""
    return random.randint(1, 16, shape).astype(np.float32)


def reuse(backend: BaseBackend, alive: Tell) -> str:
    random = np.random.RandomState(0)
    free = backend.free_memory or (lambda: None)
    # One shape many times over, so that each round gets the addresses of the one before.
    for rows, terms, columns in PRODUCTS:
        for number in range(1, ROUNDS + 1):
            free()
            a, b = _whole_numbers(random, rows, terms), _whole_numbers(random, terms, columns)
            what = f"the {rows}x{terms}x{columns} product of round {number}"
            compare(what, backend.matmul(a, b, False, False), a.astype(np.float64) @ b, 0)
        alive()
    for rows, columns in SUMS:
        for number in range(1, ROUNDS + 1):
            free()
            values = _whole_numbers(random, rows, columns)
            what = f"the sum of {rows}x{columns} values of round {number}"
            compare(what, backend.reduce("sum", values, 1), values.sum(1, np.float64), 0)
        alive()
    return f"{ROUNDS * len(PRODUCTS)} products and {ROUNDS * len(SUMS)} sums, all exact"


def _cannot_free(backend: BaseBackend) -> str:
    raise SkippedError(f"{backend.framework} gives no memory of {backend.device.device} back")


def checks(backend: BaseBackend, alive: Tell) -> Checks:
    check = functools.partial(reuse, backend, alive)
    if backend.free_memory is not None:
        return [("freed memory", check)]
    return [("reused memory", check), ("freed memory", functools.partial(_cannot_free, backend))]
