"""Build from source: check the machine, run the stages, check the result and record it."""

from pathlib import Path

import msgspec
from msgspec import structs

from rocmbuild import __version__, _engine, _leaks, _network
from rocmbuild.build import _bridge, _gate, _lock, _resources, _results, _scratch, _smoke
from rocmbuild.build._buildkit import open_buildkit
from rocmbuild.build._compiler_cache import restore_and_save_cache
from rocmbuild.build._failed_log import remove_failed_logs
from rocmbuild.build._job import Job
from rocmbuild.build._reuse import with_stored_verdicts
from rocmbuild.build._shell import handling_failure
from rocmbuild.build._stages import Stages
from rocmbuild.container import emulation_failed_error, remove_tag
from rocmbuild.errors import FailedError, MachineError
from rocmbuild.plan import EvidenceLevel
from rocmbuild.records import (
    Lock,
    Record,
    find_record,
    replace_result_folder,
    save_lock,
    save_record,
    utc_now,
)

# An attempt that got under way already holds most of the space that it needs.
_RESUMED_DISK_GB = 3


def compile_plan(job: Job) -> Record:
    # A record that cannot be read must stop the build now, not after its compile.
    for folder in (job.folder, job.rejected_folder):
        find_record(folder)
    with open_buildkit(job, prepare(job)) as kit, handling_failure(kit):
        stages = Stages(kit)
        with restore_and_save_cache(kit):
            stages.run()
            record = _record(job, stages)
            _require_no_secret(job, record)
        record = _check_and_tag(job, stages, record)
    remove_failed_logs(job.folder, job.reporter)
    return record


def prepare(job: Job) -> Lock:
    """Check the machine, and lock what can move."""
    options = job.options
    job.require_time()
    _engine.require_buildkit()
    if job.engine.architecture not in ("x86_64", "amd64", ""):
        raise MachineError(
            "wrong-architecture",
            f"ROCm is built for x86-64, and this engine runs on {job.engine.architecture}.",
            "Point DOCKER_HOST at an x86-64 engine.",
        )
    if options.shares_hosts_network and not job.proxied:
        _network.require_reachable(job.hosts)
    earlier = _lock.previous_lock(job.plan, job.folder, options.rehearsal)
    resumed = earlier is not None and _lock.is_current(earlier, job.resolution.spec.base, options)
    lock = _lock.make_lock(job, job.proxied.lock if job.proxied else earlier)
    base = _lock.locked_name(lock)
    if options.builder:
        _require_base_in_reach(options.builder, lock)
    elif options.network is None:
        lock = structs.replace(
            lock, network=_bridge.choose_network(job.mirrors, job.reporter, base, earlier)
        )
    need = options.min_disk_gb
    if need is None:
        need = _RESUMED_DISK_GB if resumed or options.builder else job.resolution.disk_gb
    free = _engine.free_disk(job.engine, base)
    _resources.require_disk(job.engine, free, job.folder.parent, need)
    _resources.warn_of_eviction(job, free)
    save_lock(job.plan, lock, options.rehearsal)
    return lock


def _require_base_in_reach(builder: str, lock: Lock) -> None:
    """Raise for a local base image, whose name another builder would look up on Docker Hub."""
    if _engine.inspect_builder(builder).driver != "docker" and lock.base_digest is None:
        raise MachineError(
            "no-base-image",
            f"The builder {builder} cannot get {lock.base_image}, which only this engine has.",
            "Push it to a registry that the builder can reach, and give that name as --base-image.",
        )


def _require_no_secret(job: Job, record: Record) -> None:
    files = [Path(artifact.path) for artifact in record.artifacts]
    try:
        _leaks.require_no_secret(job.secrets, job.reporter, record.image_id, files)
    except FailedError:
        # Mirrors and proxies are in no cache key: a build without them would get the same layers,
        # and not know what to look for.
        lock = structs.replace(record.lock, refreshed=utc_now())
        save_lock(job.plan, lock, job.options.rehearsal)
        raise


def _check_and_tag(job: Job, stages: Stages, record: Record) -> Record:
    """Tag the image if it passes the audit and does not fail the emulated smoke test."""
    dockerfile = stages.kit.scratch / "Dockerfile"
    # A recipe's addresses can hold logins.
    dockerfile.write_text(
        job.secrets.redact((dockerfile.parent / "context/Dockerfile").read_text())
    )
    files = [*(Path(artifact.path) for artifact in record.artifacts), stages.kit.log, dockerfile]
    aside = f"The image has not been tagged, and its wheels are kept aside in {job.rejected_folder}"
    if not record.passed_audit:
        replace_result_folder(
            structs.replace(record, image=None, image_id=None), files, job.rejected_folder
        )
        raise _gate.refusal(job.resolution, stages.report, "the image", aside)
    record, failure = _smoke.emulate(job, with_stored_verdicts(record))
    if failure:
        save_record(
            replace_result_folder(structs.replace(record, image=None), files, job.rejected_folder)
        )
        remove_tag(record)
        # Without its scratch name, the image outlives the scratch folder.
        _engine.untag_keeping_image(_scratch.image_name(stages.kit.scratch, "image"))
        raise emulation_failed_error(job.name, record.image_id, failure, aside)
    record = replace_result_folder(record, files, job.folder)
    save_record(record)
    if record.image and record.image_id:
        _engine.tag(record.image_id, record.image)
    return record


def _record(job: Job, stages: Stages) -> Record:
    plan, image, facts = job.plan, stages.image, stages.exported / "facts"
    evidence: EvidenceLevel = "rehearsed" if job.options.rehearsal else "built"
    return Record(
        rocmbuild=__version__,
        created=utc_now(),
        plan=plan,
        lock=stages.kit.lock,
        image=job.image,
        image_id=image.id if image else None,
        image_size=image.size if image else None,
        wheels=_results.artifacts(stages.exported.glob("*.whl")),
        libraries=_results.artifacts(stages.exported.glob("*.tar.gz")),
        audit=msgspec.json.decode(msgspec.json.encode(stages.report)) | {"subject": plan.name},
        evidence=evidence if stages.report.verdict == "ok" else "untested",
        rehearsal=job.options.rehearsal,
        allow_unsupported=bool(plan.unsupported),
        sources=_results.source_facts(facts, job.secrets),
        packages=_results.package_facts(facts),
        folder=str(job.folder),
        log=_results.LOG_FILE,
        seconds=stages.seconds,
        cpu_seconds=round(stages.kit.cpu_seconds, 1),
        jobs=stages.jobs,
        engine=job.engine.version,
    )
