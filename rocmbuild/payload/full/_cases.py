"""Collect the cases of a file while it is imported."""

import importlib
import itertools
from functools import partial
from typing import Any, Callable, Dict, List, Tuple

Case = Callable[[], object]
_by_file: Dict[str, Dict[str, Case]] = {}
_importing: List[str] = []


def add(name: str, function: Case) -> None:
    """Add a case to the file that is being imported."""
    file = _importing[-1]
    if f"{file}::{name}" in _by_file[file]:
        raise ValueError(f"two cases are named {name}")
    _by_file[file][f"{file}::{name}"] = function


def case(**parameters: Any) -> Callable[[Callable[..., object]], Callable[..., object]]:
    """Make a function into a case for each combination of the parameters' values. A mapping gives
    values their labels."""

    def register(function: Callable[..., object]) -> Callable[..., object]:
        for chosen in itertools.product(*map(_labelled, parameters.values())):
            labels = "-".join(label for label, _ in chosen)
            arguments = {name: chosen[place][1] for place, name in enumerate(parameters)}
            name = f"{function.__name__}[{labels}]" if chosen else function.__name__
            add(name, partial(function, **arguments))
        return function

    return register


def _labelled(values: Any) -> List[Tuple[str, Any]]:
    if isinstance(values, dict):
        return [(str(label), value) for label, value in values.items()]
    return [(getattr(value, "__name__", None) or str(value), value) for value in values]


def cases_of(file: str) -> Dict[str, Case]:
    """Return the cases of ``cases_FILE.py`` by name."""
    if file not in _by_file:
        _by_file[file] = {}
        _importing.append(file)
        try:
            importlib.import_module(f"cases_{file}")
        except BaseException:
            del _by_file[file]
            raise
        finally:
            _importing.pop()
    return _by_file[file]
