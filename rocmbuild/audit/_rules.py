"""Load the audit's knowledge from recipes/audit.yaml."""

import fnmatch
import re
from collections.abc import Callable
from functools import cache
from typing import Annotated, Literal

import msgspec

from rocmbuild import _yaml
from rocmbuild._yaml import Model

Patterns = tuple[str, ...]
_Number = Annotated[str, msgspec.Meta(pattern=r"^\d+(\.\d+)?$", description="like 5 or 5.7")]


def major_minor(release: str) -> tuple[int, int]:
    major, _, minor = release.partition(".")
    return int(major), int(minor or 0)


class Span(Model, frozen=True, kw_only=True):
    """Covers the ROCm releases from ``since`` up to, but without, ``before``."""

    since: _Number = "0"
    before: _Number = "9999"

    def overlaps(self, other: "Span") -> bool:
        start = max(major_minor(self.since), major_minor(other.since))
        return start < min(major_minor(self.before), major_minor(other.before))


class Era(Span, frozen=True, kw_only=True):
    symptom: str
    compares_features: bool = True


class Format(Model, frozen=True, kw_only=True):
    loads: Span
    may_load: Span | None = None


class Distribution(Model, frozen=True, kw_only=True):
    has: tuple[str, ...]
    lacks: tuple[str, ...]
    falls_back: dict[str, tuple[str, ...]] = {}


class Rebuild(Model, frozen=True, kw_only=True):
    files: Patterns
    options: str


class Opener(Model, frozen=True, kw_only=True):
    files: Patterns
    opens: tuple[str, ...]


class Tensile(Model, frozen=True, kw_only=True):
    files: Patterns
    marker: str
    folders: Patterns
    symptom: str


class AllowList(Model, frozen=True, kw_only=True):
    name: str
    headers: Patterns
    declarations: tuple[str, ...]
    files: Patterns
    marker: str
    symptom: str


class CpuGuard(Model, frozen=True, kw_only=True):
    files: Patterns
    function: str
    first: int
    features: dict[int, str]


class Rules(Model, frozen=True, kw_only=True):
    format: Literal[1]
    machines: dict[str, str]
    releases: Span
    runtime: str
    eras: tuple[Era, ...]
    formats: dict[str, Format]
    sonames: dict[str, Span]
    distributions: dict[str, Distribution]
    wrappers: dict[str, tuple[str, ...]]
    rocm_sonames: Patterns
    optional_sonames: Patterns
    never_loaded: Patterns
    chooses_own_code: Patterns
    optional_code: Patterns
    optional_backends: Patterns
    release_variants: str
    opaque_code: Patterns
    rebuilds: tuple[Rebuild, ...]
    opened_at_run_time: tuple[Opener, ...]
    tensile: Tensile
    allow_lists: tuple[AllowList, ...]
    cpu_guards: tuple[CpuGuard, ...]


def rules() -> Rules:
    return _yaml.load_table("audit.yaml", Rules)


def is_optional(path: str) -> bool:
    return matches(path, rules().optional_code + rules().optional_backends)


def matches(text: str, patterns: Patterns) -> bool:
    return _matcher(patterns)(text) is not None


@cache
def _matcher(patterns: Patterns) -> Callable[[str], object]:
    return re.compile("|".join(map(fnmatch.translate, patterns)) or "(?!)").match
