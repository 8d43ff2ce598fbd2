"""Sorts the outcomes of a run's cases, and gives its verdict."""

from collections import defaultdict
from collections.abc import Iterable, Sequence

from msgspec.structs import replace

from rocmbuild.catalog import KnownFailure
from rocmbuild.container._full._folder import Outcome
from rocmbuild.records import CaseFailure, CaseGroup, FullCheck, SmokeResult

# A report must fit into an issue.
_MOST_FAILURES = 50
_MOST_GROUPS = 30
_LONGEST_MESSAGE = 500
_RESUME = "The same command goes on where this run ended."


def known_reason(outcome: Outcome, known: Sequence[KnownFailure]) -> str | None:
    for failure in known:
        if failure.fits(outcome.name, outcome.message):
            return failure.why
    return None


def is_new_failure(outcome: Outcome, known: Sequence[KnownFailure]) -> bool:
    return outcome.outcome in ("failed", "inconclusive") and not known_reason(outcome, known)


def judge(
    base: SmokeResult,
    full: FullCheck,
    outcomes: Sequence[Outcome],
    known: Sequence[KnownFailure],
    cut_short: str,
) -> SmokeResult:
    """Return the passed smoke test ``base`` with the cases' verdict. ``cut_short`` says why some
    did not run."""
    bad = [outcome for outcome in outcomes if outcome.outcome in ("failed", "inconclusive")]
    new = [outcome for outcome in bad if is_new_failure(outcome, known)]
    new.sort(key=lambda outcome: (outcome.outcome, outcome.name))
    full = replace(
        full,
        partial=full.partial or bool(cut_short),
        passed=sum(outcome.outcome == "passed" for outcome in outcomes),
        failed=len(new),
        cpu_seconds=round(sum(outcome.seconds for outcome in outcomes), 1),
        failures=tuple(
            CaseFailure(name=outcome.name, message=outcome.message[:_LONGEST_MESSAGE])
            for outcome in new[:_MOST_FAILURES]
        ),
        known=_groups((why, item.name) for item in bad if (why := known_reason(item, known))),
        skipped=_groups(
            (item.message, item.name) for item in outcomes if item.outcome == "skipped"
        ),
    )
    result, of_all = replace(base, full=full), f"of the {full.cases:,} cases"
    if failed := sum(outcome.outcome == "failed" for outcome in new):
        return replace(
            result,
            status="failed",
            message=f"{failed:,} {of_all} failed, first {new[0].name}. {cut_short}".strip(),
            remedy="Do not trust those operations, and please report this. "
            "`--full --only NAME` runs a case again.",
        )
    if cut_short:
        message = f"{len(outcomes):,} {of_all} have run. {cut_short}"
        return replace(result, status="inconclusive", message=message, remedy=_RESUME)
    if new:
        message = f"The software GPU could not judge {len(new):,} {of_all}, first {new[0].name}."
        return replace(result, status="inconclusive", message=message, remedy=_RESUME)
    if not full.passed:
        return replace(result, status="inconclusive", message=f"None {of_all} passed.")
    kind = "This was only a part of the full check." if full.partial else base.message
    return replace(result, message=f"{full.passed:,} {of_all} passed, and none is wrong. {kind}")


def _groups(cases: Iterable[tuple[str, str]]) -> tuple[CaseGroup, ...]:
    """Group names by their reasons, the commonest first."""
    by_reason = defaultdict(list)
    for reason, name in cases:
        by_reason[reason[:_LONGEST_MESSAGE]].append(name)
    groups = sorted(by_reason.items(), key=lambda group: (-len(group[1]), group[0]))
    if others := [name for _, names in groups[_MOST_GROUPS:] for name in names]:
        groups[_MOST_GROUPS:] = [("Other reasons, which the log has.", others)]
    return tuple(
        CaseGroup(reason=why, count=len(names), example=min(names)) for why, names in groups
    )
