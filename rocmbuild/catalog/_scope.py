"""Scopes: which builds a fix, a warning or a block of a recipe applies to."""

import operator
import re
from collections.abc import Sequence
from dataclasses import dataclass
from fnmatch import fnmatchcase
from functools import cache
from typing import Annotated

import msgspec

from rocmbuild._yaml import ANY_CASE, Model, Name

_CLAUSE = r"(?:[<>]=?|[=!]=)? *\d+(?:\.\d+)*"
Selector = Annotated[
    str,
    ANY_CASE,
    msgspec.Meta(
        pattern=rf"^(?:{_CLAUSE}(?: *, *{_CLAUSE})*|\d[\d.]*-[a-z0-9.-]+)$",
        max_length=100,
        description="a version such as 3.5, or a range such as '>=3.7, <5.2'",
    ),
]
GfxPattern = Annotated[
    str,
    ANY_CASE,
    msgspec.Meta(
        pattern=r"^gfx[0-9a-f*?\[\]!-]+$", description="a target such as gfx803 or gfx101*"
    ),
]
_COMPARISONS = {
    "": operator.eq,
    "==": operator.eq,
    "!=": operator.ne,
    "<": operator.lt,
    "<=": operator.le,
    ">": operator.gt,
    ">=": operator.ge,
}


@cache
def numbers(version: str) -> tuple[int, ...]:
    return tuple(int(part) for part in re.findall(r"\d+", version.partition("-")[0]))


def starts_with(version: str, prefix: str) -> bool:
    """By whole numbers: 3.1 is the start of 3.1.2 and of 3.1, but not of 3.10."""
    wanted = numbers(prefix)
    return (*numbers(version), 0, 0)[: len(wanted)] == wanted


@cache
def selects(selector: str, version: str) -> bool:
    """A version with a suffix (5.7-debian) is only selected by name, never by a range."""
    if "-" in selector or "-" in version:
        return selector == version
    for sign, bound in re.findall(r"([<>=!]*) *([\d.]+)", selector):
        wanted = numbers(bound)
        if not _COMPARISONS[sign]((*numbers(version), 0, 0)[: len(wanted)], wanted):
            return False
    return True


@dataclass(frozen=True)
class Situation:
    """What a scope is held against. ``version`` is the framework's or the library's."""

    rocm: str
    gfx: tuple[str, ...]
    framework: str = ""
    version: str = ""
    python: str = ""
    ref: str = ""


class Scope(Model, frozen=True, kw_only=True):
    """Every key that is given must match, by any one of its values."""

    rocm: tuple[Selector, ...] = ()
    gfx: tuple[GfxPattern, ...] = ()
    framework: tuple[Name, ...] = ()
    version: tuple[Selector, ...] = ()
    python: tuple[Selector, ...] = ()
    ref: tuple[Name, ...] = ()

    def covers(self, situation: Situation) -> bool:
        return (
            _any_selects(self.rocm, situation.rocm)
            and (not self.framework or situation.framework in self.framework)
            and _any_selects(self.version, situation.version)
            and _any_selects(self.python, situation.python)
            and (not self.ref or situation.ref.lower().startswith(self.ref))
            and (
                not self.gfx
                or any(fnmatchcase(name, form) for name in situation.gfx for form in self.gfx)
            )
        )

    def __str__(self) -> str:
        given = ((key, getattr(self, key)) for key in self.__struct_fields__)
        return "; ".join(f"{key} {' | '.join(values)}" for key, values in given if values) or "all"


def _any_selects(selectors: Sequence[str], version: str) -> bool:
    return not selectors or (bool(version) and any(selects(one, version) for one in selectors))
