"""Gather all that a build downloads, by running its downloading steps behind a recording proxy."""

from dataclasses import replace
from datetime import datetime, timezone
from functools import partial
from pathlib import Path

import msgspec
from msgspec import structs

from rocmbuild import __version__, _engine, _network, emulator
from rocmbuild._leaks import require_no_secret
from rocmbuild._paths import user_path
from rocmbuild._reporter import Reporter
from rocmbuild.build import _lock, _offline, _resources
from rocmbuild.build._buildkit import open_buildkit
from rocmbuild.build._job import Downloads, Job, new_job
from rocmbuild.build._options import Options
from rocmbuild.container import emulatable_targets
from rocmbuild.errors import RocmbuildError
from rocmbuild.offline import FetchManifest, OfflineFolder, Proxy
from rocmbuild.plan import Plan, Resolution
from rocmbuild.records import Lock

_BLOCK = 1 << 20


class FetchResult(msgspec.Struct, frozen=True, kw_only=True):
    """Describes the folder. ``size`` is that of the ``files``, in bytes."""

    schema: int = 1
    plan: Plan
    folder: str
    files: int
    size: int


def fetch(
    resolution: Resolution, options: Options, reporter: Reporter | None = None
) -> FetchResult:
    """Fill ``options.out`` for a build with ``Options(offline=...)``. What an earlier call left
    there stays usable until this one has finished."""
    options = replace(options, network="host", builder=None, refresh=True)
    job = new_job(resolution, options, reporter or Reporter())
    folder = OfflineFolder(user_path(options.out).absolute())
    with job.secrets.redacting_errors():
        _engine.require_buildkit()
        _offline.require_loopback(job)
        with folder.filling():
            contents = _fill(job, folder)
            files = [
                (answer.url, folder.file(answer.sha256)) for answer in contents.answers.values()
            ]
            files.append(("the base image", folder.file(contents.base_image)))
            named: list[tuple[str, bytes | Path]] = [
                *files,
                ("offline.json", msgspec.json.encode(contents)),
            ]
            require_no_secret(job.secrets, job.reporter, named=named)
            size = folder.finish(contents)
    return FetchResult(
        plan=job.plan, folder=str(folder.path), files=len(contents.checksums), size=size
    )


def _fill(job: Job, folder: OfflineFolder) -> FetchManifest:
    _network.require_reachable(job.hosts)
    lock = _lock.make_lock(job, None)
    # To the microsecond: a fetch that shared another's layers would record nothing.
    lock = structs.replace(lock, refreshed=datetime.now(timezone.utc).isoformat())
    _require_disk(job, lock, folder.path)
    software_gpu = _software_gpu(job, folder)
    with Proxy(folder, job.secrets) as proxy:
        _download(replace(job, proxied=Downloads(proxy, lock)), proxy, lock)
    job.reporter.step("Save the base image")
    with _engine.save(_lock.locked_name(lock)) as saved:
        base_image = folder.add(iter(partial(saved.read, _BLOCK), b""))
    return FetchManifest(
        rocmbuild=__version__,
        plan=job.plan,
        lock=lock,
        rehearsal=job.options.rehearsal,
        base_image=base_image,
        software_gpu=software_gpu,
        answers=proxy.answers,
    )


def _require_disk(job: Job, lock: Lock, out: Path) -> None:
    need = job.options.min_disk_gb
    if need is None:
        need = job.resolution.catalog.rocm[job.plan.rocm].disk_gb or 0
    free = _engine.free_disk(job.engine, _lock.locked_name(lock))
    _resources.require_disk(job.engine, free, out, need)


def _software_gpu(job: Job, folder: OfflineFolder) -> dict[str, str]:
    is_tested = job.options.smoke and job.plan.image and not job.options.rehearsal
    if not is_tested or not emulatable_targets(job.plan.gfx):
        return {}
    library = emulator.library(job.options.mirrors, job.reporter.note)
    return {emulator.cached_library().parent.name: folder.add([library.read_bytes()])}


def _download(job: Job, proxy: Proxy, lock: Lock) -> None:
    with open_buildkit(job, lock, "fetch.j2") as kit:
        try:
            kit.export("fetched")
        except RocmbuildError as error:
            if failures := [f"{url}: {why}" for url, why in proxy.unanswered.items()]:
                error.remedy += f"\nThese downloads failed:\n{_offline.format_addresses(failures)}"
            raise
