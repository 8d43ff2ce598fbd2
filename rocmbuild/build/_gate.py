"""Stop a build unless the audit shows that its code fits the card."""

from pathlib import Path

import msgspec

from rocmbuild.audit import (
    Problem,
    Report,
    audit,
    concerns_library,
    format_verdict,
)
from rocmbuild.errors import FailedError
from rocmbuild.plan import Resolution


def audit_files(resolution: Resolution, path: Path) -> Report:
    """Audit these files alone. The libraries that they link are audited later, in the image."""
    plan = resolution.plan
    return audit(path, plan.gfx, plan.rocm, catalog=resolution.catalog, stock_checks=False)


def refusal(resolution: Resolution, report: Report, subject: str, outcome: str) -> FailedError:
    fixable = [
        name
        for name in resolution.rebuildable
        if name not in resolution.plan.rebuild
        and any(problem.gfx and concerns_library(problem, name) for problem in report.problems)
    ]
    remedy = "The recipe does not make what it promises: please report this, with the log."
    if fixable:
        flags = " ".join(f"--rebuild {name}" for name in fixable)
        remedy = f"Run the same command again with: {flags}"
    elif resolution.spec.given_wheels:
        remedy = "Leave out --wheel, so that the framework is compiled for this card."
    said = format_verdict(report, f"{subject} for {', '.join(resolution.plan.gfx)}")
    return FailedError("audit-failed", f"{said}\n{outcome}", remedy)


def require_code(report: Report, subject: str) -> Report:
    """Return a failed report if there is no GPU code at all, which would fit every card."""
    if report.verdict != "ok" or any(file.targets for file in report.files):
        return report
    problem = Problem(
        id="no-gpu-code", severity="fail", path=subject, message=f"{subject} holds no GPU code."
    )
    return msgspec.structs.replace(report, verdict="fail", problems=(problem,))
