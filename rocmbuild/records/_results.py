"""Adds smoke results to a record. Those on the software GPU never raise its evidence."""

from collections.abc import Container, Iterable

from msgspec.structs import replace

from rocmbuild.catalog import Target
from rocmbuild.plan import EMULATED_LABELS
from rocmbuild.records._full_results import latest_full_checks, without_lesser_passes
from rocmbuild.records._record import Record
from rocmbuild.records._smoke import SmokeResult, passing_cards


def with_smoke_result(record: Record, result: SmokeResult) -> Record:
    """Add a result. A real build is `gpu-tested` while a card of each target last passed."""
    record = replace(record, smoke=tuple(without_lesser_passes((*record.smoke, result))))
    if record.rehearsal or record.evidence not in ("built", "gpu-tested") or result.card is None:
        return record
    passed = {card.gfx for card in passing_cards(record.smoke)}
    return replace(record, evidence="gpu-tested" if _covers(passed, record) else "built")


def with_emulated_result(record: Record, result: SmokeResult) -> Record:
    """Return the record with ``result`` as its target's latest.

    An inconclusive run says nothing about the image, so it leaves an earlier verdict in place.
    So does a plain pass after a full check that failed.
    """
    if result not in without_lesser_passes((*record.full_checks, result)):
        return record
    latest = {run.emulated_gfx: run for run in record.emulation}
    earlier = latest.get(result.emulated_gfx)
    if earlier and earlier.status != "inconclusive" and result.status == "inconclusive":
        return record
    latest[result.emulated_gfx] = result
    good = {target for target, run in latest.items() if run.status == "emulated"}
    emulated = _covers(good, record) and not record.rehearsal
    checks = latest_full_checks((*record.full_checks, result))
    return replace(record, emulation=tuple(latest.values()), emulated=emulated, full_checks=checks)


def _covers(passed: Container[str | None], record: Record) -> bool:
    return all(Target.from_id(target).name in passed for target in record.plan.gfx)


def emulation_failures(results: Iterable[SmokeResult]) -> list[SmokeResult]:
    return [result for result in results if result.status == "failed"]


def kind_of_test(result: SmokeResult) -> str:
    return "full check" if result.full else "smoke test"


def format_emulation(emulated: bool, results: Iterable[SmokeResult]) -> str:
    if emulated:
        return f"emulated: it {EMULATED_LABELS}"
    if failures := emulation_failures(results):
        targets = ", ".join(str(result.emulated_gfx) for result in failures)
        test = kind_of_test(failures[0])
        return f"not emulated: it failed its {test} on the software GPU as {targets}"
    return "not emulated"
