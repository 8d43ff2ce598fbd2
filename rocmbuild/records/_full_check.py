"""Defines what `smoke --full` adds to the result of a smoke test."""

import msgspec


class CaseFailure(msgspec.Struct, frozen=True, kw_only=True):
    name: str
    message: str


class CaseGroup(msgspec.Struct, frozen=True, kw_only=True):
    """Counts the cases that were skipped, or are known to fail, for one reason."""

    reason: str
    count: int
    example: str


class FullCheck(msgspec.Struct, frozen=True, kw_only=True):
    """Describes a run of a framework's cases. A ``partial`` one was narrowed or cut short.

    ``failed`` counts the failures that are not known, and ``failures`` has the first of them.
    ``seed`` orders the software GPU's waves.
    """

    cases_version: str
    partial: bool = False
    online: bool = False
    seed: int | None = None
    cases: int
    passed: int
    failed: int = 0
    cpu_seconds: float = 0
    failures: tuple[CaseFailure, ...] = ()
    known: tuple[CaseGroup, ...] = ()
    skipped: tuple[CaseGroup, ...] = ()


class Unchecked(msgspec.Struct, frozen=True, kw_only=True):
    """Names a template or a routine, with the reason that no public operation reaches it."""

    name: str
    reason: str | None = None


class LibraryCoverage(msgspec.Struct, frozen=True, kw_only=True):
    """Counts the templates of a library that the build compiled."""

    name: str
    kernels: int
    checked: int
    unchecked: tuple[Unchecked, ...] = ()


class RoutineCoverage(msgspec.Struct, frozen=True, kw_only=True):
    """Counts the routines that the framework imports from a library, and that library's own
    templates, most of which belong to other routines."""

    name: str
    imported: int
    called: int
    uncalled: tuple[Unchecked, ...] = ()
    kernels: int = 0
    launched: int = 0


class Coverage(msgspec.Struct, frozen=True, kw_only=True):
    """Counts what ran in a case that compared a result and passed. The first three fields sum up
    the ``libraries``."""

    kernels: int
    checked: int
    unchecked: tuple[str, ...] = ()
    libraries: tuple[LibraryCoverage, ...] = ()
    routines: tuple[RoutineCoverage, ...] = ()
