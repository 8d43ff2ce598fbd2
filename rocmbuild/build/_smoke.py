"""Run a build's smoke test: on the cards that this machine has, and for other targets on the
software GPU."""

from dataclasses import dataclass

from msgspec import structs

from rocmbuild._reporter import Reporter
from rocmbuild.build._job import Job
from rocmbuild.catalog import Catalog
from rocmbuild.container import (
    DeviceRequest,
    FullOptions,
    SmokeOptions,
    blocking_failures,
    compatible_gpus,
    emulatable_targets,
    smoke_test,
    unverified_targets,
)
from rocmbuild.errors import NoEngineError, RocmbuildError
from rocmbuild.records import (
    Record,
    SmokeResult,
    emulation_failures,
    with_emulated_result,
    with_smoke_result,
)


@dataclass(frozen=True)
class BuildResult:
    """Holds a record, and the results that this machine's cards have just added to it."""

    record: Record
    on_cards: tuple[SmokeResult, ...] = ()


def smoke_on_cards(record: Record, catalog: Catalog, reporter: Reporter) -> BuildResult:
    if record.image is None:
        return BuildResult(record)
    if record.rehearsal:
        reporter.note("The smoke test did not run: this is a rehearsal.")
        return BuildResult(record)
    if not compatible_gpus(record.plan.gfx, record.plan.rocm, catalog):
        reporter.note(
            f"This machine has no usable {' or '.join(record.plan.gfx)} card. "
            f"On the card, run `rocmbuild smoke {record.image}`."
        )
        return BuildResult(record)
    results = smoke_test(
        record.image, DeviceRequest(all_gpus=True), SmokeOptions(progress=reporter.note), catalog
    )
    for result in results:
        if result.status not in ("passed", "failed"):
            reporter.note(f"warning: The smoke test did not reach the card: {result.message}")
        if result.status != "no-gpu" or result.card:
            record = with_smoke_result(record, result)
    return BuildResult(record, tuple(results))


def emulate(job: Job, record: Record) -> tuple[Record, SmokeResult | None]:
    """Run the image as each target that has no card here and has not passed yet. Return the
    record with the results, and a failure that stands, be it of an earlier run."""
    if record.image_id is None or record.rehearsal:
        return record, None
    targets = _targets_to_emulate(job, record) if job.options.smoke else []
    # Only a full pass lifts the failure of a full check.
    in_full = {result.emulated_gfx for result in emulation_failures(record.full_checks)}
    results = _run(job, record, [target for target in targets if target not in in_full], None)
    full = FullOptions(jobs=job.options.jobs, deadline=job.options.deadline)
    results += _run(job, record, [target for target in targets if target in in_full], full)
    for result in results:
        record = with_emulated_result(record, result)
        if result.status == "inconclusive":
            job.reporter.note(f"warning: The image is not emulated: {result.message}")
    if failures := blocking_failures(record):
        return record, failures[0]
    for failure in emulation_failures(record.emulation):
        job.reporter.note(
            f"warning: {job.name} has passed on a card, but FAILED on the software GPU, as "
            f"{failure.emulated_gfx}, and cannot be pushed: {failure.message}"
        )
    return record, None


def _targets_to_emulate(job: Job, record: Record) -> list[str]:
    plan, catalog = job.plan, job.resolution.catalog
    absent = [target for target in plan.gfx if not compatible_gpus([target], plan.rocm, catalog)]
    if unemulated := [target for target in absent if not emulatable_targets([target])]:
        job.reporter.note(
            f"The image is not emulated: the software GPU cannot emulate {', '.join(unemulated)}."
        )
    # A failure is tried again, unless a card has overruled it.
    failed = [str(result.emulated_gfx) for result in blocking_failures(record)]
    tried = {result.emulated_gfx for result in emulation_failures(record.emulation)}
    untried = [gfx for gfx in unverified_targets(absent, record.emulation) if gfx not in tried]
    return list(dict.fromkeys([*failed, *untried]))


def _run(
    job: Job, record: Record, targets: list[str], full: FullOptions | None
) -> list[SmokeResult]:
    """Return the results. If the software GPU is unavailable, warn and return none."""
    image = record.image_id
    if not targets or image is None:
        return []
    job.reporter.step(f"Run the {'full check' if full else 'smoke test'} on the software GPU")
    try:
        results = smoke_test(
            image,
            DeviceRequest(emulate=True, targets=targets, mirrors=job.options.mirrors),
            SmokeOptions(
                full=full, progress=lambda line: job.reporter.note(line.replace(image, job.name))
            ),
            job.resolution.catalog,
        )
    except NoEngineError:
        raise
    except RocmbuildError as error:
        job.reporter.note(
            f"warning: The image is not emulated: {job.secrets.redact(error.message)}"
        )
        return []
    return [structs.replace(run, message=job.secrets.redact(run.message)) for run in results]
