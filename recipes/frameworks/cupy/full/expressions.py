"""Makes cases of the lines of .txt files, which NumPy and SciPy must evaluate as CuPy does.

A line is an expression, which may end with `~ TOLERANCE`. One that holds `T` is tried for each of
the dtypes after `for`. The names are those of `names`.
"""

import importlib
import re
from functools import partial
from pathlib import Path

import cupy
import numpy as np
from rocmbuild_full import add, close, equal

MODULES = ("fft", "interpolate", "linalg", "ndimage", "signal", "sparse", "special", "stats")
SUBMODULES = ("sparse.linalg", "signal.windows")
TOLERANCES = {2: 1e-2, 4: 1e-3, 8: 1e-8}


def names(xp, with_scipy):
    scipy = "scipy" if xp is np else "cupyx.scipy"
    wanted = (*MODULES, *SUBMODULES) if with_scipy else ()
    modules = {name: importlib.import_module(f"{scipy}.{name}") for name in wanted}
    random = np.random.default_rng(0)

    def normal(*shape, dtype="d"):
        values = random.normal(size=shape)
        if np.dtype(dtype).kind == "c":
            values = values + 1j * random.normal(size=shape)
        return xp.asarray(values.astype(dtype))

    def uniform(low, high, *shape, dtype="d"):
        return xp.asarray(random.uniform(low, high, shape).astype(dtype))

    def integers(high, *shape, dtype="i"):
        return xp.asarray(random.integers(high, size=shape).astype(dtype))

    def mask(share, *shape):
        return xp.asarray(random.random(shape) < share)

    def rising(count):
        return xp.asarray(np.cumsum(random.uniform(0.5, 1.5, count)) / count)

    def shuffled(count):
        return xp.asarray(random.permutation(count))

    def positive(*shape, dtype="d"):
        """Return Hermitian, positive definite matrices."""
        a = on_host(normal(*shape, shape[-1], dtype=dtype))
        return xp.asarray((a @ a.conj().swapaxes(-1, -2) + np.eye(shape[-1]) * 9).astype(dtype))

    def thin(rows, columns, share=0.02, dtype="d", diagonal=0):
        """Return a CSR matrix."""
        a = on_host(normal(rows, columns, dtype=dtype)) * (random.random((rows, columns)) < share)
        a += diagonal * np.eye(rows, columns)
        return modules["sparse"].csr_matrix(importlib.import_module("scipy.sparse").csr_matrix(a))

    def design(name, *arguments, **options):
        """Return SciPy's filter, so that both sides apply the same one."""
        made = getattr(importlib.import_module("scipy.signal"), name)(*arguments, **options)
        return tuple(map(xp.asarray, made)) if isinstance(made, tuple) else xp.asarray(made)

    makers = (normal, uniform, integers, mask, rising, shuffled, positive, thin, design)
    return {"xp": xp, "la": xp.linalg, **modules, **{maker.__name__: maker for maker in makers}}


def on_host(value):
    value = value.get() if type(value).__module__.startswith("cupy") else value
    return value.toarray() if hasattr(value, "toarray") else np.asarray(value)


def assert_same(actual, expected, tolerance):
    if isinstance(expected, dict):
        actual, expected = [actual[key] for key in expected], list(expected.values())
    if isinstance(expected, (tuple, list)):
        equal(len(actual), len(expected))
        for place, part in enumerate(expected):
            assert_same(actual[place], part, tolerance)
        return
    actual, expected = on_host(actual), on_host(expected)
    if expected.dtype.kind not in "fc":
        equal(actual, expected)
        return
    tolerance = tolerance or max(
        TOLERANCES[side.real.itemsize] for side in (actual, expected) if side.dtype.kind in "fc"
    )
    sizes = np.abs(expected[np.isfinite(expected) & (expected != 0)]).astype("d")
    floor = tolerance * (np.percentile(sizes, 75) if sizes.size else 1)
    close(actual, expected, rtol=tolerance, atol=floor)


def compare(code, tolerance, with_scipy):
    expected = eval(code, names(np, with_scipy))
    assert_same(eval(code, names(cupy, with_scipy)), expected, tolerance)


def add_expressions(folder):
    for path in sorted(Path(__file__).with_name(folder).glob("*.txt")):
        for line in path.read_text().splitlines():
            if line and not line.startswith("#"):
                parts = re.fullmatch(r"(.*?)(?: for T in (\w+))?(?: ~ (\S+))?", line)
                for dtype in parts[2] or "d":
                    code = re.sub(r"(?<![\w.])T\b", repr(dtype), parts[1])
                    check = partial(compare, code, float(parts[3] or 0), folder == "with_scipy")
                    add(f"{path.stem}: {code}", check)
