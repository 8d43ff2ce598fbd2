"""Requires of a build, before it is published, the passes that can be had: of the full check if
its recipe has one, and of the smoke test if its recipe is shipped."""

import time
from collections.abc import Sequence

from rocmbuild._network import mirror_addresses
from rocmbuild._reporter import Reporter
from rocmbuild._secrets import Secrets
from rocmbuild.catalog import Catalog, Target, load_catalog
from rocmbuild.container import (
    DeviceRequest,
    FullOptions,
    SmokeOptions,
    emulatable_targets,
    emulation_failed_error,
    has_full_check,
    remove_tag,
    smoke_test,
    unverified_targets,
)
from rocmbuild.errors import FailedError, MachineError
from rocmbuild.publish._verdicts import fully_checked_targets, passed_targets
from rocmbuild.records import (
    Record,
    SmokeResult,
    emulation_failures,
    passed_full_check,
    with_emulated_result,
)


def targets_without_pass(record: Record) -> list[str]:
    """Return those that must still pass on the software GPU. A pass on the card counts too."""
    plan, shipped = record.plan, load_catalog()
    is_shipped = plan.framework and plan.framework.name in shipped.frameworks
    if not is_shipped or plan.rocm not in shipped.rocm:
        return []
    on_cards = passed_targets(record.smoke)
    others = (target for target in plan.gfx if Target.from_id(target).name not in on_cards)
    return unverified_targets(others, record.emulation)


def targets_without_full_check(record: Record, catalog: Catalog) -> list[str]:
    """Return those that can still be checked on the software GPU. A card's pass counts too."""
    if not has_full_check(record.plan, catalog):
        return []
    checked = fully_checked_targets((*record.smoke, *record.full_checks))
    return [target for target in emulatable_targets(record.plan.gfx) if target not in checked]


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
    reporter.step("Run the smoke test on the software GPU")
    for result in _emulate(record, targets, mirrors, reporter):
        if result.status != "emulated":
            image = record.image or record.image_id
            advice = f"A pass of `rocmbuild smoke {image}` on the card counts too."
            raise _no_pass(record, "smoke test", result, targets, mirrors, advice)
        record = with_emulated_result(record, result)
    return record


def with_full_checks(
    record: Record,
    targets: Sequence[str],
    mirrors: Sequence[str],
    reporter: Reporter,
    catalog: Catalog,
    options: FullOptions,
) -> Record:
    """Return the record after a full pass on the software GPU as each of ``targets``, or raise."""
    name = record.plan.name
    reporter.step("Run the full check on the software GPU")
    reporter.note("That takes up to an hour of CPU, and resumes. --no-full-check leaves it out.")
    for result in _emulate(record, targets, mirrors, reporter, options, catalog):
        if passed_full_check(result):
            record = with_emulated_result(record, result)
        elif options.deadline is not None and time.time() >= options.deadline:
            raise MachineError(
                "out-of-time",
                f"The time was up before the full check of {name} was finished.",
                "Run the same command again: it goes on from there.",
            )
        else:
            advice = (
                f"A pass of `rocmbuild smoke {record.image} --full` on the card counts too. "
                "--no-full-check publishes it without one, marked so."
            )
            raise _no_pass(record, "full check", result, targets, mirrors, advice)
    return record


def _no_pass(
    record: Record,
    test: str,
    result: SmokeResult,
    targets: Sequence[str],
    mirrors: Sequence[str],
    advice: str,
) -> FailedError:
    return FailedError(
        "no-pass",
        f"{record.plan.name} has not passed its {test} as "
        f"{result.emulated_gfx or ', '.join(targets)}, so nothing has been pushed: "
        + Secrets(mirror_addresses(mirrors)).redact(result.message),
        f"{result.remedy} {advice}",
    )


def _emulate(
    record: Record,
    targets: Sequence[str],
    mirrors: Sequence[str],
    reporter: Reporter,
    full: FullOptions | None = None,
    catalog: Catalog | None = None,
) -> list[SmokeResult]:
    """Return the results. A failure costs the image its tag, and raises."""
    name, image = record.plan.name, str(record.image_id)
    results = smoke_test(
        image,
        DeviceRequest(emulate=True, targets=targets, mirrors=mirrors),
        SmokeOptions(full=full, progress=lambda line: reporter.note(line.replace(image, name))),
        catalog,
    )
    if failures := emulation_failures(results):
        lost = ", and the image has lost its tag" if remove_tag(record) else ""
        raise emulation_failed_error(name, image, failures[0], f"Nothing has been pushed{lost}.")
    return results
