"""Turn a plan into a checked result: take what this machine has, else what the registry
has, else a compile; then the smoke test, on the card or on the software GPU."""

from collections.abc import Iterator
from contextlib import contextmanager, nullcontext

import filelock
from msgspec import structs

from rocmbuild import _engine, _labels
from rocmbuild._reporter import Reporter
from rocmbuild.build import _scratch, _smoke
from rocmbuild.build._compile import compile_plan
from rocmbuild.build._job import Job, new_job
from rocmbuild.build._offline import offline_job
from rocmbuild.build._options import Options
from rocmbuild.build._reuse import earlier_result, reuse
from rocmbuild.build._smoke import BuildResult
from rocmbuild.container import emulation_failed_error, remove_tag
from rocmbuild.errors import FailedError
from rocmbuild.host import kernel_warning
from rocmbuild.plan import Resolution
from rocmbuild.records import (
    Record,
    process_lock,
    recover_result_folder,
    save_record,
    update_record,
    write_install_note,
)


def build(
    resolution: Resolution, options: Options | None = None, reporter: Reporter | None = None
) -> Record:
    """Do what ``rocmbuild build`` does, and return the record. Earlier results in ``options.out``
    are replaced only by ones that passed their checks."""
    tested = build_and_test(resolution, options or Options(), reporter or Reporter())
    record = tested.record
    for result in tested.on_cards:
        if result.status == "failed":
            raise FailedError(
                "smoke-failed",
                f"{record.image} was built, but failed its smoke test: {result.message}",
                f"Do not trust its results. `rocmbuild smoke {record.image}` shows the details, "
                f"and the record is in {record.folder}",
            )
    return record


def build_and_test(resolution: Resolution, options: Options, reporter: Reporter) -> BuildResult:
    """Do what ``build`` does, but return a failure on a card instead of raising it."""
    job = new_job(resolution, options, reporter)
    if warning := kernel_warning(resolution.plan, resolution.catalog):
        reporter.note(warning)
    source = nullcontext(job) if options.offline is None else offline_job(job)
    with job.secrets.redacting_errors(), source as served:
        record = _obtain(served)
    tested = BuildResult(record)
    if options.smoke and record.evidence != "gpu-tested":
        tested = _smoke.smoke_on_cards(record, resolution.catalog, reporter)
    write_install_note(tested.record, reporter)
    return tested


def fetch_image(resolution: Resolution, registry: str, reporter: Reporter) -> None:
    """Get the plan's image without compiling: this machine's, or else the registry's."""
    plan = resolution.plan
    local = _engine.inspect_image(plan.image or "")
    if local and local.labels.get(_labels.DIGEST) == plan.digest:
        return
    if _pull(resolution, registry, None, reporter) is None and local:
        reporter.note(f"Using the local {plan.image}, which other recipes made.")


def _obtain(job: Job) -> Record:
    """Return the record of a local result, a pulled one or a new compile, in that order. An error
    of the registry is raised, so that an outage never starts a compile of hours."""
    options = job.options
    job.folder.parent.mkdir(parents=True, exist_ok=True)
    _scratch.remove_leftovers(job.engine)
    if options.registry and not options.refresh and not options.rehearsal:
        with _build_lock(job):
            if record := earlier_result(job):
                return _admit(job, record)
        holder = _engine.inspect_image(job.plan.image) if job.plan.image else None
        if record := _pull(job.resolution, options.registry, str(job.folder.parent), job.reporter):
            # The pulled image takes the name only once it has been tested here.
            if holder and record.image:
                _engine.tag(holder.id, record.image)
            with _build_lock(job):
                return _admit(job, record)
    with _build_lock(job):
        if record := earlier_result(job):
            return _admit(job, record)
        return compile_plan(job)


def _pull(
    resolution: Resolution, address: str, out: str | None, reporter: Reporter
) -> Record | None:
    from rocmbuild.publish import Registry, find_exact, pull

    plan = resolution.plan
    with Registry(address, reporter=reporter) as registry:
        if (release := find_exact(plan, registry)) is None:
            return None
        record = pull(release, registry, out, plan.overrides, resolution.catalog)
        return structs.replace(record, plan=plan)


def _admit(job: Job, earlier: Record) -> Record:
    """Give a reused or pulled image its name, after the same test as a new one."""
    record, failure = _smoke.emulate(job, earlier)
    if record != earlier and record.image_id:
        save_record(record)
        update_record(record.image_id, lambda stored: record)
    if failure:
        fate = "has lost its tag" if remove_tag(record) else "has not been tagged"
        outcome = f"The image {fate}. Do not install its wheels, which are in {record.folder}"
        raise emulation_failed_error(job.name, record.image_id, failure, outcome)
    return reuse(job, record)


@contextmanager
def _build_lock(job: Job) -> Iterator[None]:
    lock = process_lock(job.name)
    try:
        lock.acquire(timeout=0)
    except filelock.Timeout:
        job.reporter.note("Another rocmbuild is building this; waiting for its result.")
        lock.acquire()
    try:
        recover_result_folder(job.folder)
        yield
    finally:
        lock.release()
