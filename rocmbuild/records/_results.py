"""Adds smoke results to a record. Those on the software GPU never raise its evidence."""

from collections.abc import Container, Iterable

from msgspec.structs import replace

from rocmbuild.catalog import Target
from rocmbuild.plan import EMULATED_LABELS
from rocmbuild.records._record import Record
from rocmbuild.records._smoke import SmokeResult, passing_cards


def with_smoke_result(record: Record, result: SmokeResult) -> Record:
    """Add a result. A real build is `gpu-tested` while a card of each target last passed."""
    record = replace(record, smoke=(*record.smoke, result))
    if record.rehearsal or record.evidence not in ("built", "gpu-tested") or result.card is None:
        return record
    passed = {card.gfx for card in passing_cards(record.smoke)}
    return replace(record, evidence="gpu-tested" if _covers(passed, record) else "built")


def with_emulated_result(record: Record, result: SmokeResult) -> Record:
    """Return the record with ``result`` as its target's latest.

    An inconclusive run says nothing about the image, so it leaves an earlier verdict in place.
    """
    latest = {run.emulated_gfx: run for run in record.emulation}
    earlier = latest.get(result.emulated_gfx)
    if earlier and earlier.status != "inconclusive" and result.status == "inconclusive":
        return record
    latest[result.emulated_gfx] = result
    good = {target for target, run in latest.items() if run.status == "emulated"}
    emulated = _covers(good, record) and not record.rehearsal
    return replace(record, emulation=tuple(latest.values()), emulated=emulated)


def _covers(passed: Container[str | None], record: Record) -> bool:
    return all(Target.from_id(target).name in passed for target in record.plan.gfx)


def emulation_failures(results: Iterable[SmokeResult]) -> list[SmokeResult]:
    return [result for result in results if result.status == "failed"]


def format_emulation(emulated: bool, results: Iterable[SmokeResult]) -> str:
    if emulated:
        return f"emulated: it {EMULATED_LABELS}"
    if failed := [str(result.emulated_gfx) for result in emulation_failures(results)]:
        return f"not emulated: it failed its smoke test on the software GPU as {', '.join(failed)}"
    return "not emulated"
