"""Compare results, and count that a case did. Only such a case gives coverage."""

import numbers
import os
import subprocess
from typing import Any, Dict, Iterator, Optional, Sequence, Tuple

_SHOWN_OUTPUT = 1500
_count = 0


def compared() -> None:
    """Say that the case has compared a result in a way of its own."""
    global _count
    _count += 1


def comparisons() -> int:
    return _count


def expect(condition: object, message: str) -> None:
    if not condition:
        raise AssertionError(message)
    compared()


def equal(got: Any, want: Any, what: str = "") -> None:
    """Require equal shapes and values, where NaN equals NaN."""
    import numpy

    for actual, expected, place in _arrays(got, want, what):
        numpy.testing.assert_array_equal(actual, expected, err_msg=place)
        compared()


def close(got: Any, want: Any, rtol: float = 1e-5, atol: float = 0, what: str = "") -> None:
    """Require equal shapes, and values within ``atol + rtol * abs(want)``."""
    import numpy

    for actual, expected, place in _arrays(got, want, what):
        numpy.testing.assert_allclose(actual, expected, rtol, atol, err_msg=place)
        compared()


def _arrays(got: Any, want: Any, what: str) -> Iterator[Tuple[Any, Any, str]]:
    import numpy

    keys: Any
    if isinstance(want, dict):
        keys = want
    elif isinstance(want, (list, tuple)) and not all(isinstance(x, numbers.Number) for x in want):
        keys = range(len(want))
    else:
        got, want = numpy.asarray(got), numpy.asarray(want)
        # NumPy would broadcast a single value.
        if got.shape != want.shape:
            raise AssertionError(f"{what or 'The result'} has shape {got.shape}, not {want.shape}")
        yield got, want, what
        return
    if len(got) != len(want):
        raise AssertionError(f"{what or 'The result'} has {len(got)} parts, not {len(want)}")
    for key in keys:
        yield from _arrays(got[key], want[key], f"{what}[{key!r}]")


def run(
    command: Sequence[Any], env: Optional[Dict[str, str]] = None, input: Optional[str] = None
) -> str:
    """Return all that a program prints. Raise unless it exits with 0."""
    done = subprocess.run(
        [str(word) for word in command],
        input=(input or "").encode(),
        stdout=subprocess.PIPE,
        stderr=subprocess.STDOUT,
        env={**os.environ, **(env or {})},
    )
    output = done.stdout.decode(errors="replace")
    if done.returncode:
        raise RuntimeError(f"{command[0]} exited with {done.returncode}: {output[-_SHOWN_OUTPUT:]}")
    return output
