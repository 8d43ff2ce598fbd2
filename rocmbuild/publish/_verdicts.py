"""What smoke results say of a build. For each card the latest verdict counts."""

from collections.abc import Iterable, Sequence

from msgspec import structs

from rocmbuild.publish._dates import recency
from rocmbuild.records import (
    Card,
    Record,
    SmokeResult,
    passing_cards,
    with_emulated_result,
    with_smoke_result,
)


def public_results(results: Iterable[SmokeResult]) -> tuple[SmokeResult, ...]:
    """The verdicts on AMD cards, oldest first, without what would tell one machine from another."""
    verdicts = (one for one in results if one.card and one.status in ("passed", "failed"))
    return tuple(sorted(dict.fromkeys(map(_public, verdicts)), key=_order))


def public_emulation(results: Iterable[SmokeResult]) -> tuple[SmokeResult, ...]:
    """Each target's latest verdict on the software GPU. An inconclusive run is none."""
    verdicts = sorted((one for one in results if one.status in ("emulated", "failed")), key=_order)
    latest = {one.emulated_gfx or "": _public(one) for one in verdicts}
    return tuple(latest[target] for target in sorted(latest))


def _order(result: SmokeResult) -> tuple[tuple[bool, str], bool]:
    return recency(result.date), result.status == "failed"


def _public(result: SmokeResult) -> SmokeResult:
    card = result.card and structs.replace(result.card, pci_address=None, unique_id=None)
    findings = tuple(structs.replace(finding, line="") for finding in result.findings)
    return structs.replace(result, card=card, findings=findings, image_id=None, log=None)


def with_results(record: Record, published: Sequence[SmokeResult]) -> Record:
    """The record with those results too, and the evidence that all of them earn."""
    known = public_results(record.smoke)
    results = [*record.smoke, *(one for one in published if one not in known)]
    record = structs.replace(record, smoke=(), evidence="built")
    for result in sorted(results, key=_order):
        record = with_smoke_result(record, result)
    return record


def with_emulated_runs(record: Record, results: Iterable[SmokeResult]) -> Record:
    """The record with each target's latest run, be it its own or one of ``results``."""
    if not (runs := sorted([*results, *record.emulation], key=_order)):
        return record
    record = structs.replace(record, emulation=(), emulated=False)
    for run in runs:
        record = with_emulated_result(record, run)
    return record


def passed_targets(results: Sequence[SmokeResult]) -> set[str]:
    """The targets of which a card passed, and none failed."""
    return {card.gfx for card in passing_cards(results) if card.gfx} - set(failed_on(results))


def card_failures(results: Sequence[SmokeResult]) -> list[SmokeResult]:
    """The failures that no later pass has undone. Any good run undoes one without a card."""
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
