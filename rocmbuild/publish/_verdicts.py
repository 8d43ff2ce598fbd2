"""Judges a build by its smoke results. For each card the latest verdict counts."""

from collections.abc import Iterable, Iterator, Sequence
from functools import reduce

from msgspec import structs

from rocmbuild.publish._dates import recency
from rocmbuild.records import (
    Card,
    Record,
    SmokeResult,
    latest_full_checks,
    passed_full_check,
    passing_cards,
    with_emulated_result,
    with_smoke_result,
    without_lesser_passes,
)


def public_results(results: Iterable[SmokeResult]) -> tuple[SmokeResult, ...]:
    """Return the verdicts on AMD cards, oldest first, without what identifies a machine."""
    verdicts = (run for run in results if run.card and run.status in ("passed", "failed"))
    return tuple(_in_order(verdicts))


def public_emulation(results: Iterable[SmokeResult]) -> tuple[SmokeResult, ...]:
    """Return each target's latest pass or failure on the software GPU."""
    verdicts = (result for result in results if result.status in ("emulated", "failed"))
    latest = {result.emulated_gfx or "": result for result in _in_order(verdicts)}
    return tuple(latest[target] for target in sorted(latest))


def public_full_checks(results: Iterable[SmokeResult]) -> tuple[SmokeResult, ...]:
    return latest_full_checks(_in_order(results))


def _in_order(results: Iterable[SmokeResult]) -> Iterator[SmokeResult]:
    return without_lesser_passes(sorted(dict.fromkeys(map(_public, results)), key=_order))


def _order(result: SmokeResult) -> tuple[tuple[bool, str], bool]:
    return recency(result.date), result.status == "failed"


def _public(result: SmokeResult) -> SmokeResult:
    card = result.card and structs.replace(result.card, pci_address=None, unique_id=None)
    findings = tuple(structs.replace(finding, line="") for finding in result.findings)
    return structs.replace(result, card=card, findings=findings, image_id=None, log=None)


def with_results(record: Record, published: Sequence[SmokeResult]) -> Record:
    """Add those results to the record, with the evidence that all of them earn."""
    known = public_results(record.smoke)
    results = [*record.smoke, *(result for result in published if result not in known)]
    record = structs.replace(record, smoke=(), evidence="built")
    return reduce(with_smoke_result, sorted(results, key=_order), record)


def with_emulated_runs(record: Record, results: Iterable[SmokeResult]) -> Record:
    """Give the record each target's latest run, of its own and of ``results``."""
    if not (runs := sorted([*results, *record.emulated_runs], key=_order)):
        return record
    blank = structs.replace(record, emulation=(), emulated=False, full_checks=())
    return reduce(with_emulated_result, runs, blank)


def passed_targets(results: Sequence[SmokeResult]) -> set[str]:
    """Return the targets of which a card passed, and none failed."""
    return {card.gfx for card in passing_cards(results) if card.gfx} - set(failed_on(results))


def fully_checked_targets(results: Sequence[SmokeResult]) -> set[str | None]:
    """Return the targets whose full check has passed, on the software GPU or on a card."""
    passes = filter(passed_full_check, results)
    return {result.card.gfx if result.card else result.emulated_gfx for result in passes}


def card_failures(results: Sequence[SmokeResult]) -> list[SmokeResult]:
    """Return the failures that no later pass has undone. Any good run undoes a cardless one."""
    latest: dict[Card | None, SmokeResult] = {}
    for result in results:
        if result.status in ("passed", "self-test"):
            latest.pop(None, None)
        if result.status in ("passed", "failed"):
            latest[result.card] = result
    return [result for result in latest.values() if result.status == "failed"]


def failed_on(results: Sequence[SmokeResult]) -> list[str]:
    cards = (result.card for result in card_failures(results))
    return sorted({(card.gfx or card.name) if card else "the CPU" for card in cards})
