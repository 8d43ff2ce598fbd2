"""Keeps full checks apart from plain smoke tests, which must neither hide nor overrule them.
Results are given oldest first."""

from collections.abc import Iterable, Iterator

from rocmbuild.plan import CoverageSummary, FullCheckSummary, Share
from rocmbuild.records._full_check import Coverage
from rocmbuild.records._smoke import SmokeResult, passed_full_check


def failed_full_check(result: SmokeResult) -> bool:
    return result.status == "failed" and result.full is not None


def can_overrule(result: SmokeResult, failure: SmokeResult) -> bool:
    """Tell whether a pass has tested as much as that failure did."""
    return failure.full is None or passed_full_check(result)


def without_lesser_passes(results: Iterable[SmokeResult]) -> Iterator[SmokeResult]:
    """Leave out the plain passes on a device whose full check stands as failed."""
    failed = set()
    for result in results:
        device = result.card, result.emulated_gfx
        if failed_full_check(result):
            failed.add(device)
        elif passed_full_check(result):
            failed.discard(device)
        if device not in failed or result.status not in ("passed", "emulated"):
            yield result


def latest_full_checks(results: Iterable[SmokeResult]) -> tuple[SmokeResult, ...]:
    """Return each target's latest pass or failure of a full check on the software GPU."""
    verdicts = (run for run in results if passed_full_check(run) or failed_full_check(run))
    latest = {run.emulated_gfx: run for run in verdicts if run.emulated_gfx}
    return tuple(latest[target] for target in sorted(latest))


def summarize_full_checks(results: Iterable[SmokeResult]) -> tuple[FullCheckSummary, ...]:
    return tuple(
        FullCheckSummary(
            gfx=str(result.emulated_gfx),
            ok=passed_full_check(result),
            date=result.date[:10],
            cases_version=full.cases_version,
            cases=full.cases,
            passed=full.passed,
            failed=full.failed,
            known=sum(group.count for group in full.known),
            skipped=sum(group.count for group in full.skipped),
            cpu_seconds=full.cpu_seconds,
            coverage=_summarize_coverage(result.coverage) if result.coverage else None,
        )
        for result in results
        if (full := result.full)
    )


def _summarize_coverage(coverage: Coverage) -> CoverageSummary:
    libraries, routines = coverage.libraries, coverage.routines
    rest = [item for library in libraries for item in library.unchecked]
    rest += [item for library in routines for item in library.uncalled]
    return CoverageSummary(
        kernels=coverage.kernels,
        checked=coverage.checked,
        libraries={item.name: Share(checked=item.checked, of=item.kernels) for item in libraries},
        routines={item.name: Share(checked=item.called, of=item.imported) for item in routines},
        unchecked=coverage.unchecked,
        unexplained=sum(item.reason is None for item in rest),
    )
