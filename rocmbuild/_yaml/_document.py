"""Load a file as a typed model that remembers its lines."""

from collections.abc import Callable, Container
from dataclasses import dataclass
from functools import cache
from pathlib import Path
from typing import Any, Generic, TypeVar, cast

import msgspec
from msgspec import inspect as types

from rocmbuild._paths import DATA
from rocmbuild._yaml._files import file_error
from rocmbuild._yaml._reader import read
from rocmbuild.errors import InputError

T = TypeVar("T")

_describe: Callable[[Any], types.Type] = cache(types.type_info)
_tables: dict[str, object] = {}


@dataclass(frozen=True)
class Document(Generic[T]):
    value: T
    path: Path
    lines: dict[str, int]

    def error(self, where: str, message: str, remedy: str = "") -> InputError:
        """Return an error at a place such as ``wheels[0].source``, or at the nearest that holds
        it."""
        holders = (place for place in self.lines if f".{where}".startswith(place))
        line = self.lines.get(max(holders, key=len, default=""), 1)
        return file_error(self.path, line, message, remedy)


def load(path: Path, model: type[T], ignored: Container[str] = ()) -> Document[T]:
    """Read ``path`` as ``model``, passing over the ``ignored`` keys."""
    plain, lines = read(path, _describe(model), ignored)
    try:
        return Document(msgspec.convert(plain, model, strict=False), path, lines)
    except msgspec.ValidationError as error:
        message, _, where = str(error).partition(" - at `$")
        where = where.strip("`.")
        message = f"{where}: {message}." if where else f"{message}."
        raise Document(plain, path, lines).error(where, message) from error


def load_table(name: str, model: type[T]) -> T:
    """Return a table that ships in recipes/. It is read once."""
    if name not in _tables:
        _tables[name] = load(DATA / "recipes" / name, model).value
    return cast(T, _tables[name])
