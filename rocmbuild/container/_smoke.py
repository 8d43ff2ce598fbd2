"""Smoke-tests an image on this machine's cards or the software GPU, and adds to its record."""

from collections.abc import Sequence
from pathlib import Path

from msgspec.structs import replace

from rocmbuild import _engine, _labels, emulator
from rocmbuild.catalog import Catalog, Target
from rocmbuild.container._emulation import targets_to_emulate, with_software_gpu
from rocmbuild.container._result import (
    emulated_report,
    inconclusive_result,
    no_gpu_result,
    result_of,
)
from rocmbuild.container._selection import GpuSelection, image_targets, select_each_gpu
from rocmbuild.container._trial import run_trial, testable_image, trial_container
from rocmbuild.container._watch import (
    EMULATED_TIMEOUT,
    TIMEOUT,
    Progress,
    Report,
    SmokeOptions,
    new_log,
)
from rocmbuild.errors import MachineError
from rocmbuild.host import require_supported_kernel
from rocmbuild.records import (
    Record,
    SmokeResult,
    passing_cards,
    save_smoke_result,
    with_emulated_result,
)


def smoke_test(
    image: str,
    *,
    gpus: Sequence[int] = (),
    all_gpus: bool = False,
    cpu: bool = False,
    data: Path | None = None,
    profiler: bool = False,
    timeout: int = TIMEOUT,
    progress: Progress = lambda line: None,
    catalog: Catalog | None = None,
) -> list[SmokeResult]:
    """Test a local image on the numbered cards, on all that it serves, or on the first of those.

    There is a result for each card, or one of ``no-gpu``. The image's record, if this machine has
    one, gains the results and the evidence that they earn; but not with ``profiler``, whose failure
    says nothing of the image's arithmetic.
    """
    found = testable_image(image)
    trial = SmokeOptions(cpu=cpu, data=data, profiler=profiler, timeout=timeout, progress=progress)
    try:
        rocm = found.labels.get(_labels.ROCM)
        selections = (
            [None] if cpu else select_each_gpu(image_targets(found), gpus, all_gpus, rocm, catalog)
        )
        if not cpu:
            require_supported_kernel(image, found.labels, catalog)
        containers = [trial_container(found, selection, trial) for selection in selections]
    except MachineError as error:
        return [replace(no_gpu_result(error), image_id=found.id)]
    results = []
    for selection, container in zip(selections, containers, strict=True):
        progress(f"Testing {image} on {selection.gpus[0] if selection else 'the CPU'}")
        log = new_log()
        results.append(_result(found, run_trial(container, trial, log), trial, selection, log))
        if not profiler:
            save_smoke_result(found.id, results[-1], with_smoke_result)
    return results


def emulated_smoke_test(
    image: str,
    *,
    targets: Sequence[str] = (),
    data: Path | None = None,
    profiler: bool = False,
    timeout: int = EMULATED_TIMEOUT,
    mirrors: Sequence[str] = (),
    progress: Progress = lambda line: None,
) -> list[SmokeResult]:
    """Test a local image on the software GPU, as each of ``targets`` or of the image's own.

    A race between waves is a failure. Each result is ``emulated``, ``failed`` or ``inconclusive``,
    and is kept with the image. ``mirrors`` serve the first use, which compiles the software GPU.
    """
    found = testable_image(image)
    trial = SmokeOptions(data=data, profiler=profiler, timeout=timeout, progress=progress)
    try:
        emulated = targets_to_emulate(image_targets(found), targets)
        library = emulator.library(mirrors, progress)
    except MachineError as error:
        return [replace(inconclusive_result(error), image_id=found.id)]
    results = []
    for target in emulated:
        progress(f"Testing {image} on the software GPU, as {target}")
        bare = trial_container(found, None, trial)
        container = with_software_gpu(bare, found, target, library, races=True)
        log = new_log()
        report = emulated_report(run_trial(container, trial, log), target, log)
        results.append(_result(found, report, trial, None, log))
        if not profiler:
            save_smoke_result(found.id, results[-1], with_emulated_result)
    return results


def with_smoke_result(record: Record, result: SmokeResult) -> Record:
    """A real build is `gpu-tested` while each of its targets has a card that last passed."""
    record = replace(record, smoke=(*record.smoke, result))
    if record.rehearsal or record.evidence not in ("built", "gpu-tested") or result.card is None:
        return record
    proved = {card.gfx for card in passing_cards(record.smoke)}
    tested = all(Target.from_id(target).name in proved for target in record.plan.gfx)
    return replace(record, evidence="gpu-tested" if tested else "built")


def _result(
    image: _engine.Image,
    report: Report,
    trial: SmokeOptions,
    selection: GpuSelection | None,
    log: Path,
) -> SmokeResult:
    slim = image.labels.get(_labels.SLIM) == "true"
    return replace(result_of(report, trial, selection, log, slim), image_id=image.id)
