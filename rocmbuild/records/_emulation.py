"""What runs on the software GPU add to a record. They never raise its evidence."""

from collections.abc import Iterable

from msgspec.structs import replace

from rocmbuild.catalog import Target
from rocmbuild.records._record import Record
from rocmbuild.records._smoke import SmokeResult


def with_emulated_result(record: Record, result: SmokeResult) -> Record:
    """The record with ``result`` as its target's latest.

    An inconclusive run says nothing about the image, so it leaves an earlier verdict in place.
    """
    latest = {one.emulated_gfx: one for one in record.emulation}
    earlier = latest.get(result.emulated_gfx)
    if earlier and earlier.status != "inconclusive" and result.status == "inconclusive":
        return record
    latest[result.emulated_gfx] = result
    good = {target for target, one in latest.items() if one.status == "emulated"}
    emulated = all(Target.from_id(target).name in good for target in record.plan.gfx)
    return replace(
        record, emulation=tuple(latest.values()), emulated=emulated and not record.rehearsal
    )


def emulation_failures(results: Iterable[SmokeResult]) -> list[SmokeResult]:
    return [result for result in results if result.status == "failed"]
