"""Keeps an image that has failed its smoke test from being named or started."""

from collections.abc import Iterable, Sequence

from rocmbuild import _engine, _labels, emulator
from rocmbuild.catalog import Target
from rocmbuild.container._emulation import emulatable_targets
from rocmbuild.container._result import card_of
from rocmbuild.container._selection import GpuSelection, image_targets
from rocmbuild.errors import FailedError
from rocmbuild.records import (
    Record,
    SmokeResult,
    failure_on,
    kind_of_test,
    known_results,
    unresolved_failures,
)


def image_results(image: _engine.Image) -> list[SmokeResult]:
    """Return the image's results, after those of the images that `extend` put it on."""
    below = image.labels.get(_labels.EXTENDS_ID, "")
    if not _engine.is_reference(below):
        return known_results(image.id)
    base = _engine.inspect_image(below)
    return [*(image_results(base) if base else known_results(below)), *known_results(image.id)]


def blocking_failures(record: Record) -> list[SmokeResult]:
    """Return the failures on the software GPU that cost this result its tag."""
    if record.image_id is None:
        return []
    return unresolved_failures(known_results(record.image_id, *record.emulation, *record.smoke))


def unverified_targets(targets: Iterable[str], runs: Sequence[SmokeResult]) -> list[str]:
    """Return the emulatable targets that have not passed on this version of the software GPU."""
    current = emulator.fingerprint()
    passed = {
        run.emulated_gfx for run in runs if (run.status, run.emulator) == ("emulated", current)
    }
    return [target for target in emulatable_targets(targets) if target not in passed]


def remove_tag(record: Record) -> bool:
    """Untag the record's image without deleting it. Return whether it had the plan's tag."""
    holder = _engine.inspect_image(record.plan.image) if record.plan.image else None
    if holder is None or holder.id != record.image_id:
        return False
    _engine.untag_keeping_image(str(record.plan.image))
    return True


def emulation_failed_error(
    name: str, image_id: str | None, failure: SmokeResult, outcome: str
) -> FailedError:
    """Return the error for a failure on the software GPU, with the way to try a card."""
    remedy = [failure.remedy + (f" The test's log is {failure.log}" if failure.log else "")]
    if image_id:
        short = image_id.removeprefix("sha256:")[:12]
        remedy += [
            "To try the image on a card anyway:",
            f"  rocmbuild smoke {short}{_test_flag(failure)}",
            f"  rocmbuild run {short} --allow-failed",
        ]
    return FailedError(
        "emulation-failed",
        f"{name} failed its {kind_of_test(failure)} on the software GPU, "
        f"as {failure.emulated_gfx}: {failure.message}\n{outcome}",
        "\n".join(remedy).strip(),
    )


def _test_flag(failure: SmokeResult) -> str:
    return " --full" if failure.full else ""


def require_no_failure(name: str, image: _engine.Image, selection: GpuSelection) -> None:
    """Raise if the image has failed on a selected card, or on the software GPU in its place."""
    results = image_results(image)
    by_override = {item.override: item.name for item in map(Target.from_id, image_targets(image))}
    for gpu in selection.gpus:
        target = by_override.get(selection.override or "", gpu.gfx or "")
        if failure := failure_on(card_of(gpu), target, results):
            where = gpu if failure.card else f"the software GPU, as {target}"
            raise FailedError(
                "smoke-failed",
                f"{name} failed its {kind_of_test(failure)} on {where}, on {failure.date[:10]}: "
                f"{failure.message}",
                f"A pass of `rocmbuild smoke {name} --gpu {gpu.index}{_test_flag(failure)}` lifts "
                "this. --allow-failed starts it anyway; do not trust its results.",
            )
