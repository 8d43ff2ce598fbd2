"""What smoke results say of a build. For each card the latest verdict counts."""

from collections.abc import Collection, Iterable, Sequence

from msgspec import structs

from rocmbuild.container._smoke import with_result
from rocmbuild.records import Record, SmokeResult
from rocmbuild.records._smoke import Card, proving_cards


def public_results(results: Iterable[SmokeResult]) -> tuple[SmokeResult, ...]:
    """The verdicts on AMD cards, oldest first, without what would tell one machine from another."""
    verdicts = (one for one in results if one.card and one.status in ("passed", "failed"))
    return tuple(sorted(dict.fromkeys(map(_public, verdicts)), key=_order))


def _order(result: SmokeResult) -> tuple[str, bool]:
    return result.date, result.status == "failed"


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
        record = with_result(record, result)
    return record


def passed_on(results: Sequence[SmokeResult]) -> set[str]:
    """The targets of which a card passed, and none failed."""
    return {card.gfx for card in proving_cards(results) if card.gfx} - set(failed_on(results))


def failures(results: Sequence[SmokeResult]) -> list[SmokeResult]:
    """Those that stand. A failure without a card is undone by any later good run."""
    latest: dict[Card | None, SmokeResult] = {}
    for result in results:
        if result.status in ("passed", "self-test"):
            latest.pop(None, None)
        if result.status in ("passed", "failed"):
            latest[result.card] = result
    return [result for result in latest.values() if result.status == "failed"]


def failed_on(results: Sequence[SmokeResult]) -> list[str]:
    cards = (result.card for result in failures(results))
    return sorted({(card.gfx or card.name) if card else "the CPU" for card in cards})


def failures_for(results: Sequence[SmokeResult], cards: Collection[str]) -> list[str]:
    """The failures that these cards should heed: all, until they have passed themselves."""
    return [] if cards and set(cards) <= passed_on(results) else failed_on(results)
