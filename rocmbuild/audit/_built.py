"""Audit an image that rocmbuild made, here or elsewhere, with its recipe's exceptions."""

import hashlib
import inspect
from collections.abc import Sequence
from pathlib import Path, PurePosixPath

import msgspec

from rocmbuild import __version__
from rocmbuild._files import write_atomic
from rocmbuild._paths import cache_dir
from rocmbuild.audit._report import Problem, Report, verdict_of
from rocmbuild.audit._rules import rules
from rocmbuild.audit._verdict import audit
from rocmbuild.catalog import Catalog, GpuTable
from rocmbuild.payload.slim import code_serves

_SHOWN_PROBLEMS = 8


def audit_built_image(image_id: str, gfx: Sequence[str], rocm: str, catalog: Catalog) -> Report:
    """Return the image's report. An image never changes, so a pass is cached."""
    inputs = (image_id, gfx, rocm, __version__, _fingerprint(catalog))
    kept = cache_dir() / "audits" / hashlib.sha256(msgspec.json.encode(inputs)).hexdigest()
    try:
        return msgspec.json.decode(kept.read_bytes(), type=Report)
    except (OSError, msgspec.DecodeError):
        report = _excused(audit(image_id, gfx, catalog=catalog), rocm, catalog)
    if report.verdict == "ok":
        write_atomic(kept, msgspec.json.encode(report))
    return report


def _fingerprint(catalog: Catalog) -> str:
    """Hash all that a verdict depends on: the audit's code and rules, cards and releases."""
    digest = hashlib.sha256(msgspec.json.encode([rules(), catalog.gpus.gpus, catalog.rocm]))
    borrowed = [Path(inspect.getfile(GpuTable)), Path(inspect.getfile(code_serves))]
    for path in (*sorted(Path(__file__).parent.glob("*.py")), *borrowed):
        digest.update(path.read_bytes())
    return digest.hexdigest()


def format_verdict(report: Report, subject: str) -> str:
    """Return the verdict on ``subject``, with its first few problems as indented lines."""
    lines = [problem.message for problem in report.problems[:_SHOWN_PROBLEMS]]
    if len(report.problems) > _SHOWN_PROBLEMS:
        lines.append(f"... and {len(report.problems) - _SHOWN_PROBLEMS} more.")
    return "\n  ".join([f"The audit of {subject} says {report.verdict}:", *lines])


def concerns_library(problem: Problem, library: str) -> bool:
    """Tell whether the problem is in the library's shared object or its folder of kernels."""
    parts = PurePosixPath(problem.path.lower()).parts
    files = (f"lib{library}.so", f"lib{library}-")
    return library in parts or any(part.startswith(files) for part in parts)


def _excused(report: Report, rocm: str, catalog: Catalog) -> Report:
    """Turn the problems of libraries whose kernels are never launched into warnings."""
    libraries = catalog.rocm[rocm].libraries if rocm in catalog.rocm else {}
    for name, library in libraries.items():
        if library.never_launched:
            accepted = [p for p in report.problems if p.gfx and concerns_library(p, name)]
            report = excuse(report, accepted, f"The recipe accepts that: {library.never_launched}")
    return report


def excuse(report: Report, accepted: Sequence[Problem], reason: str) -> Report:
    """Return the report with the ``accepted`` problems as warnings."""
    problems = tuple(problem for problem in report.problems if problem not in accepted)
    return msgspec.structs.replace(
        report,
        verdict=verdict_of(problems),
        problems=problems,
        warnings=(*report.warnings, *(f"{problem.message} {reason}" for problem in accepted)),
    )
