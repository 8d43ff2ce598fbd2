"""Describes a failed cell. Reports are published, so they name no local path."""

import re
from contextlib import suppress
from pathlib import Path

from msgspec import structs

from rocmbuild._paths import cache_dir, state_dir, user_path
from rocmbuild.build import Options
from rocmbuild.diagnose import Finding, diagnose
from rocmbuild.errors import FailedError, MachineError, RocmbuildError
from rocmbuild.matrix._cells import Cell
from rocmbuild.matrix._outcome import Failure, Outcome, outcome_of
from rocmbuild.records import SmokeResult, kind_of_test

# What `build` adds to a remedy, and an outcome holds in another form.
_ADDED = re.compile(r"\n(Likely cause,|The full log is) .*")


def failed_by_error(cell: Cell, cause: Exception, options: Options) -> tuple[Outcome, Path | None]:
    """Return the diagnosed failure, and the build's log if this attempt left one."""
    error: RocmbuildError = FailedError("internal-error", repr(cause), "Please report this.")
    if isinstance(cause, RocmbuildError):
        error = cause
    elif isinstance(cause, OSError):
        error = MachineError("machine-error", str(cause), "Check the disk and its permissions.")
    out = user_path(options.out).absolute()
    findings: list[Finding] = []
    if error.log:
        with suppress(OSError), error.log.open("rb") as file:
            findings = diagnose(file, gfx=cell.plan.gfx)

    def public(text: str) -> str:
        for folder, word in ((out, "OUT"), (cache_dir(), "CACHE"), (state_dir(), "STATE")):
            text = text.replace(f"{folder}/", f"{word}/")
        return text

    failure = Failure(
        id=error.id,
        remedy=public(_ADDED.sub("", error.remedy)),
        exit_code=error.exit_code,
        findings=tuple(
            structs.replace(finding, line=public(finding.line))
            for finding in findings
            if finding.severity != "harmless"
        ),
    )
    return outcome_of(cell, "failed", public(error.message), failure), error.log


def failed_by_smoke(cell: Cell, result: SmokeResult) -> tuple[Outcome, Path | None]:
    """Return the failure, and the test's log if it ran here."""
    card = f"the software GPU ({result.emulated_gfx})" if result.emulated_gfx else "the CPU"
    if result.card:
        card = f"{result.card.name} ({result.card.gfx})"
    findings = tuple(finding for finding in result.findings if finding.severity != "harmless")
    failure = Failure(
        id="smoke-failed", remedy=result.remedy, findings=findings, earlier=not result.log
    )
    message = (
        f"It failed its {kind_of_test(result)} on {card} on {result.date[:10]}: {result.message}"
    )
    return outcome_of(cell, "failed", message, failure), Path(result.log) if result.log else None
