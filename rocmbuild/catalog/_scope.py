"""Decide which builds a fix, a warning or a block of a recipe applies to."""

import operator
import re
from collections.abc import Sequence
from dataclasses import dataclass
from fnmatch import fnmatchcase
from functools import cache
from typing import Annotated

import msgspec

from rocmbuild._yaml import ANY_CASE, Model, Name
from rocmbuild.catalog._target import TARGET_LIST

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
    TARGET_LIST,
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


def newest_first(version: str | None) -> tuple[int, ...]:
    """Return a sort key that puts the newest version first."""
    return tuple(-number for number in (*numbers(version or ""), 0, 0, 0, 0)[:4])


def starts_with(version: str, prefix: str) -> bool:
    """Compare by whole numbers: 3.1 is the start of 3.1.2 and of 3.1, but not of 3.10."""
    wanted = numbers(prefix)
    return (*numbers(version), 0, 0)[: len(wanted)] == wanted


@cache
def selects(selector: str, version: str) -> bool:
    """Match a version. One with a suffix (5.7-debian) is selected only by name, never by a
    range."""
    if "-" in selector or "-" in version:
        return selector == version
    for sign, bound in re.findall(r"([<>=!]*) *([\d.]+)", selector):
        wanted = numbers(bound)
        if not _COMPARISONS[sign]((*numbers(version), 0, 0)[: len(wanted)], wanted):
            return False
    return True


def names_distro(name: str, distro: str) -> bool:
    """Match a distribution: ``debian`` and ``debian-13`` both name ``debian-13-slim``."""
    return f"{distro}-".startswith(f"{name}-")


@dataclass(frozen=True)
class BuildFacts:
    """The build that a scope is matched against. ``rocm`` is the recipe's name, ``rocm_parents``
    are the recipes that it is a variant of, and ``version`` is the framework's or the library's."""

    rocm: str
    gfx: tuple[str, ...]
    framework: str = ""
    version: str = ""
    python: str = ""
    ref: str = ""
    rocm_version: str = ""
    rocm_parents: tuple[str, ...] = ()
    rocm_values: tuple[str, ...] = ()
    distro: str = ""

    @property
    def rocm_names(self) -> tuple[str, ...]:
        return (self.rocm, *self.rocm_parents)


class Scope(Model, frozen=True, kw_only=True):
    """Every key that is given must match, by any one of its values."""

    rocm: tuple[Selector, ...] = ()
    """A prefix (`3.5`) or a range (`">=3.7, <5.2"`) of ROCm's version, or the name of a recipe with
    a suffix (`5.7-debian`). A name also stands for the recipes that extend it and keep its
    `version`."""
    except_rocm: tuple[Name, ...] = ()
    """Names of ROCm recipes that it never matches, with those that they stand for."""
    rocm_value: tuple[Name, ...] = ()
    """Names under the ROCm recipe's `values`, for a block that uses one."""
    distro: tuple[Name, ...] = ()
    """The base image's distribution, such as `debian` or `ubuntu-22.04`."""
    gfx: tuple[GfxPattern, ...] = ()
    """Targets, or globs such as `gfx101*`."""
    framework: tuple[Name, ...] = ()
    """Names of frameworks."""
    except_framework: tuple[Name, ...] = ()
    """Names of frameworks that it never matches."""
    version: tuple[Selector, ...] = ()
    """A prefix or a range of the framework's or the library's version."""
    python: tuple[Selector, ...] = ()
    """A prefix or a range of Python's version."""
    ref: tuple[Name, ...] = ()
    """The start of a `--ref`."""

    def covers(self, facts: BuildFacts) -> bool:
        return (
            (not self.rocm or any(_selects_rocm(selector, facts) for selector in self.rocm))
            and not any(name in facts.rocm_names for name in self.except_rocm)
            and (not self.rocm_value or any(name in facts.rocm_values for name in self.rocm_value))
            and (not self.distro or any(names_distro(name, facts.distro) for name in self.distro))
            and (not self.framework or facts.framework in self.framework)
            and facts.framework not in self.except_framework
            and _any_selects(self.version, facts.version)
            and _any_selects(self.python, facts.python)
            and (not self.ref or facts.ref.lower().startswith(self.ref))
            and (
                not self.gfx
                or any(fnmatchcase(name, form) for name in facts.gfx for form in self.gfx)
            )
        )

    def __str__(self) -> str:
        given = ((key, getattr(self, key)) for key in self.__struct_fields__)
        return "; ".join(f"{key} {' | '.join(values)}" for key, values in given if values) or "all"


def _selects_rocm(selector: str, facts: BuildFacts) -> bool:
    if "-" in selector:
        return selector in facts.rocm_names
    return selects(selector, facts.rocm_version or facts.rocm.partition("-")[0])


def _any_selects(selectors: Sequence[str], version: str) -> bool:
    return not selectors or (
        bool(version) and any(selects(selector, version) for selector in selectors)
    )
