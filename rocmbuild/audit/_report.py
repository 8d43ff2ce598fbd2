"""Define what an audit returns."""

from collections.abc import Sequence
from typing import Literal

import msgspec

Severity = Literal["fail", "unknown", "warning"]
Verdict = Literal["ok", "fail", "unknown"]
Kind = Literal["library", "code-object", "tensile", "static", "opaque"]


class File(msgspec.Struct, frozen=True, kw_only=True):
    """Describes a file that holds GPU code."""

    path: str
    kind: Kind
    targets: tuple[str, ...]
    """The plain names that are in every bundle."""
    partial_targets: tuple[str, ...] = ()
    """The plain names that are in some bundles only."""
    target_ids: tuple[str, ...] = ()
    """Every target found, with its feature settings."""
    loaded: bool = True
    bundles: int = 0
    formats: tuple[str, ...] = ()
    needs: tuple[str, ...] = ()
    """The ROCm sonames among its DT_NEEDED entries."""
    note: str = ""


class Problem(msgspec.Struct, frozen=True, kw_only=True):
    """Gives a reason why the verdict is not ``ok``."""

    id: str
    severity: Severity
    path: str
    message: str
    """A whole sentence or two, which name the file."""
    gfx: str | None = None
    symptom: str = ""
    """The error that the user would meet."""
    remedy: str = ""


class Report(msgspec.Struct, frozen=True, kw_only=True):
    schema: int = 1
    subject: str = ""
    gfx: tuple[str, ...] = ()
    rocm: str | None = None
    verdict: Verdict
    files: tuple[File, ...] = ()
    problems: tuple[Problem, ...] = ()
    warnings: tuple[str, ...] = ()
    cpu_features: tuple[str, ...] = ()
    """What the CPU is shown to need. An empty list proves nothing."""


def verdict_of(problems: Sequence[Problem]) -> Verdict:
    if any(problem.severity == "fail" for problem in problems):
        return "fail"
    return "unknown" if problems else "ok"
