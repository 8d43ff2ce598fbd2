"""Find an earlier result of the same plan and lock. It needs no network."""

from itertools import chain
from pathlib import Path

from msgspec import structs

from rocmbuild import _engine
from rocmbuild.build import _lock
from rocmbuild.build._job import Job
from rocmbuild.build._results import LOG_FILE
from rocmbuild.records import (
    Lock,
    Record,
    artifacts_intact,
    find_record,
    local_records,
    record_for_image,
    replace_result_folder,
    save_record,
)


def earlier_result(job: Job) -> Record | None:
    """Return it where it lies, which may be among the rejected ones."""
    lock = _lock.previous_lock(job.plan, job.folder, job.options.rehearsal)
    if job.proxied:
        lock = job.proxied.lock
    elif lock is None or not _lock.is_current(lock, job.resolution.spec.base, job.options):
        return None
    records = chain([find_record(job.folder)], local_records())
    found = next((record for record in records if record and _fits(job, lock, record)), None)
    if found is None:
        return None
    job.reporter.note(f"Nothing has changed since the build of {found.created}.")
    # One digest can serve several cards, whose overrides and warnings differ.
    return with_stored_verdicts(structs.replace(found, plan=job.plan))


def reuse(job: Job, earlier: Record) -> Record:
    """Put an earlier result's files in the job's folder, and its image under its name."""
    record = structs.replace(earlier, image=job.image)
    if Path(record.folder) != job.folder:
        others = (Path(record.folder, name) for name in (LOG_FILE, "Dockerfile"))
        files = [*(Path(file.path) for file in record.artifacts), *filter(Path.is_file, others)]
        record = replace_result_folder(record, files, job.folder)
    save_record(record)
    if record.image and record.image_id:
        _engine.tag(record.image_id, record.image)
    return record


def _fits(job: Job, lock: Lock, record: Record) -> bool:
    return (
        record.plan.name == job.plan.name
        and record.plan.digest == job.plan.digest
        and record.plan.compile_digest == job.plan.compile_digest
        and record.rehearsal == job.options.rehearsal
        and record.lock.same_inputs(lock)
        and record.passed_audit
        and artifacts_intact(record)
        and (record.image_id is not None or record.plan.image is None)
        and (record.image_id is None or _engine.inspect_image(record.image_id) is not None)
    )


def with_stored_verdicts(record: Record) -> Record:
    """Return the record with the smoke tests' results that are stored for the same image."""
    stored = record_for_image(record.image_id) if record.image_id else None
    if stored is None:
        return record
    return structs.replace(
        record,
        smoke=stored.smoke,
        evidence=stored.evidence,
        emulation=stored.emulation,
        emulated=stored.emulated,
        full_checks=stored.full_checks,
    )
