"""The audit of an image that rocmbuild made, here or elsewhere, with its recipe's exceptions."""

import hashlib
from collections.abc import Sequence
from pathlib import PurePosixPath

import msgspec

from rocmbuild import __version__
from rocmbuild._files import write_atomic
from rocmbuild._paths import cache_dir
from rocmbuild.audit._fingerprint import fingerprint
from rocmbuild.audit._report import Problem, Report
from rocmbuild.audit._verdict import audit
from rocmbuild.catalog import Catalog

_SHOWN_PROBLEMS = 8


def audit_built_image(image_id: str, gfx: Sequence[str], rocm: str, catalog: Catalog) -> Report:
    """An image never changes, so one that passed is not read again by the same rules."""
    libraries = catalog.rocm[rocm].libraries if rocm in catalog.rocm else {}
    reasons = {name: one.never_launched for name, one in libraries.items() if one.never_launched}
    inputs = (image_id, gfx, __version__, fingerprint(catalog), reasons)
    kept = cache_dir() / "audits" / hashlib.sha256(msgspec.json.encode(inputs)).hexdigest()
    try:
        return msgspec.json.decode(kept.read_bytes(), type=Report)
    except (OSError, msgspec.DecodeError):
        report = _excused(audit(image_id, gfx, catalog=catalog), reasons)
    if report.verdict == "ok":
        write_atomic(kept, msgspec.json.encode(report))
    return report


def format_problems(report: Report) -> list[str]:
    """The first few, indented."""
    lines = [f"  {problem.message}" for problem in report.problems[:_SHOWN_PROBLEMS]]
    if len(report.problems) > _SHOWN_PROBLEMS:
        lines.append(f"  ... and {len(report.problems) - _SHOWN_PROBLEMS} more.")
    return lines


def concerns_library(problem: Problem, library: str) -> bool:
    """Its shared object, or its folder of kernels."""
    parts = PurePosixPath(problem.path.lower()).parts
    files = (f"lib{library}.so", f"lib{library}-")
    return library in parts or any(part.startswith(files) for part in parts)


def _excused(report: Report, reasons: dict[str, str]) -> Report:
    """A recipe can declare that a library is loaded but none of its kernels is ever launched."""
    kept, warnings = [], list(report.warnings)
    for problem in report.problems:
        library = next((name for name in reasons if concerns_library(problem, name)), None)
        if library and problem.gfx:
            warnings.append(f"{problem.message} The recipe accepts that: {reasons[library]}")
        else:
            kept.append(problem)
    if len(kept) == len(report.problems):
        return report
    severities = {problem.severity for problem in kept}
    verdict = next((one for one in ("fail", "unknown") if one in severities), "ok")
    return msgspec.structs.replace(
        report, verdict=verdict, problems=tuple(kept), warnings=tuple(warnings)
    )
