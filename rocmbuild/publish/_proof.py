"""Requires a pass of a shipped recipe's build before it is published, wherever one can be had."""

from collections.abc import Sequence

from rocmbuild._network import mirror_addresses
from rocmbuild._reporter import Reporter
from rocmbuild._secrets import Secrets
from rocmbuild.catalog import Target, load_catalog
from rocmbuild.container import (
    DeviceRequest,
    SmokeOptions,
    emulation_failed_error,
    remove_tag,
    smoke_test,
    unverified_targets,
)
from rocmbuild.errors import FailedError
from rocmbuild.publish._verdicts import passed_targets
from rocmbuild.records import Record, emulation_failures, with_emulated_result


def targets_without_pass(record: Record) -> list[str]:
    """Return those that must still pass on the software GPU. A pass on the card counts too."""
    plan, shipped = record.plan, load_catalog()
    is_shipped = plan.framework and plan.framework.name in shipped.frameworks
    if not is_shipped or plan.rocm not in shipped.rocm:
        return []
    on_cards = passed_targets(record.smoke)
    others = (target for target in plan.gfx if Target.from_id(target).name not in on_cards)
    return unverified_targets(others, record.emulation)


def require_some_pass(record: Record) -> None:
    """Raise where no software GPU has passed a target that needs it. An earlier one will do, or
    each upgrade would empty a site, for which nothing is emulated."""
    passed = {result.emulated_gfx for result in record.emulation if result.status == "emulated"}
    if lacking := [target for target in targets_without_pass(record) if target not in passed]:
        raise FailedError(
            "no-pass",
            f"{record.plan.name} has not passed its smoke test as {', '.join(lacking)}.",
            f"Run `rocmbuild smoke {record.plan.image} --emulate`.",
        )


def with_passes(
    record: Record, targets: Sequence[str], mirrors: Sequence[str], reporter: Reporter
) -> Record:
    """Return the record after a pass on the software GPU as each of ``targets``, or raise."""
    name, image = record.plan.name, str(record.image_id)
    reporter.step("Run the smoke test on the software GPU")
    results = smoke_test(
        image,
        DeviceRequest(emulate=True, targets=targets, mirrors=mirrors),
        SmokeOptions(progress=lambda line: reporter.note(line.replace(image, name))),
    )
    if failures := emulation_failures(results):
        lost = ", and the image has lost its tag" if remove_tag(record) else ""
        raise emulation_failed_error(name, image, failures[0], f"Nothing has been pushed{lost}.")
    for result in results:
        if result.status != "emulated":
            raise FailedError(
                "no-pass",
                f"{name} has not passed its smoke test as "
                f"{result.emulated_gfx or ', '.join(targets)}, so nothing has been pushed: "
                + Secrets(mirror_addresses(mirrors)).redact(result.message),
                f"{result.remedy} A pass of `rocmbuild smoke {record.image or image}` on the card "
                "counts too.",
            )
        record = with_emulated_result(record, result)
    return record
