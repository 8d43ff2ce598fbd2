"""Visit and rewrite the models inside a recipe or a fix."""

from collections.abc import Callable, Iterator
from typing import Any, TypeVar

import msgspec
from msgspec import structs

T = TypeVar("T")


def _parts(value: Any, where: str) -> Iterator[tuple[Any, Any, str]]:
    """Yield each part's key, the part, and its place in the file, such as ``build[0].steps[1]``."""
    if isinstance(value, tuple):
        yield from ((at, item, f"{where}[{at}]") for at, item in enumerate(value))
    elif isinstance(value, dict | msgspec.Struct):
        items = value if isinstance(value, dict) else structs.asdict(value)
        yield from ((key, item, f"{where}.{key}".lstrip(".")) for key, item in items.items())


def find(value: Any, model: type[T], where: str = "") -> Iterator[tuple[T, str]]:
    """Yield every ``model`` in ``value``, with its place."""
    if isinstance(value, model):
        yield value, where
    for _, part, place in _parts(value, where):
        if part and not isinstance(part, str):
            yield from find(part, model, place)


def rewrite(value: T, change: Callable[[Any, str], Any], where: str = "") -> T:
    """Return ``value`` with each model in it replaced by ``change(model, place)``."""
    changed = {
        key: new
        for key, part, place in _parts(value, where)
        if part and not isinstance(part, str) and (new := rewrite(part, change, place)) is not part
    }
    result: Any = value
    if isinstance(result, msgspec.Struct):
        result = change(structs.replace(result, **changed) if changed else result, where)
    elif changed and isinstance(result, dict):
        result = result | changed
    elif changed:
        result = tuple(changed.get(at, item) for at, item in enumerate(result))
    rewritten: T = result
    return rewritten
