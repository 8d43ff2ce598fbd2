"""Fetches a release, and leaves it as a build on this machine would have."""

import re
import shutil
from collections.abc import Iterator, Mapping
from contextlib import contextmanager
from functools import partial
from pathlib import Path

from msgspec import structs

from rocmbuild import _engine, _files, _labels, records
from rocmbuild._outputs import Download, Files, folder_key, update_tracked
from rocmbuild._paths import state_dir, user_path
from rocmbuild._text import format_size
from rocmbuild.audit import audit_built_image, format_verdict
from rocmbuild.catalog import Catalog, load_catalog
from rocmbuild.container import blocking_failures, emulation_failed_error
from rocmbuild.errors import DockerError, FailedError, InputError, MachineError, RocmbuildError
from rocmbuild.publish import _documents, _verdicts
from rocmbuild.publish._http import TransientError, bad_answer
from rocmbuild.publish._leaks import require_no_secret
from rocmbuild.publish._oci import Descriptor
from rocmbuild.publish._parts import Parts, read_parts
from rocmbuild.publish._registry import Registry
from rocmbuild.publish._release import Release, release_of
from rocmbuild.records import INSTALL_FILE, RECORD_FILE, Artifact, Record

_STAGING_MARK = ".rocmbuild-staging"
_TRANSIENT = re.compile(r"toomanyrequests|\b(429|50[0234])\b|unexpected EOF|connection reset")
_DENIED = re.compile(r"unauthorized|denied|no basic auth credentials", re.IGNORECASE)


def pull(
    release: Release,
    registry: Registry,
    out: str | Path | None = "dist",
    overrides: Mapping[str, str] | None = None,
    catalog: Catalog | None = None,
) -> Record:
    """Audit and tag the image, and put the files in ``out``/NAME, or nowhere if ``out`` is None.
    ``overrides`` are what this machine's cards need."""
    if release.plan.image:
        _engine.info()
    parts = read_parts(release, registry, overrides or {})
    record, image = parts.record, parts.image
    _require_no_secret(parts, registry)
    parent = user_path(out).absolute() if out is not None else state_dir() / "pulled"
    folder = parent / release.plan.name
    with records.process_lock(release.plan.name), _staging(folder) as staging:
        there = records.find_record(folder)
        files = [
            _download(registry, file, staging, folder)
            for file in release.artifacts
            if out is not None
        ]
        for name, content in parts.documents.items():
            files.append(staging / name)
            files[-1].write_bytes(content)
        downloaded = None
        if image is not None:
            catalog = catalog or load_catalog()
            record, downloaded = _with_image(record, release, registry, image, catalog)
        # Results of tests here are kept, and so are the files of a whole earlier copy.
        if record.image_id and (earlier := records.record_for_image(record.image_id)):
            both = structs.replace(record, smoke=earlier.smoke)
            record = _verdicts.with_results(both, release.smoke)
            record = _verdicts.with_emulated_runs(record, earlier.emulated_runs)
            if (
                out is None
                and earlier.created == record.created
                and records.artifacts_intact(earlier)
            ):
                record = structs.replace(
                    records.relocate(record, Path(earlier.folder)), log=earlier.log
                )
        if failures := blocking_failures(record):
            outcome = "The image has not been tagged."
            raise emulation_failed_error(release.plan.name, record.image_id, failures[0], outcome)
        if record.folder == ".":
            if out is not None and there and there.created != record.created:
                registry.reporter.note(f"This replaces the build of {there.created} in {folder}.")
            record = records.replace_result_folder(record, files, folder)
        records.save_record(record)
        if out is not None:
            records.save_lock(record.plan, record.lock)
            records.write_install_note(record, registry.reporter)
        if record.image and record.image_id:
            _engine.tag(record.image_id, record.image)
        # While the registry's name for it stays, removing the image's own would free nothing.
        if downloaded:
            _engine.untag(downloaded)
    return record


def pull_files(
    release: Release,
    registry: Registry,
    folder: str | Path,
    overrides: Mapping[str, str] | None = None,
) -> Record:
    """Fetch the wheels, libraries, record and install note, without an engine."""
    folder = user_path(folder).absolute()
    parts = read_parts(release, registry, overrides or {})
    _require_no_secret(parts, registry)
    bare = structs.replace(parts.record, image=None, image_id=None, image_size=None)
    record = records.relocate(bare, folder)
    with records.process_lock(f"files-{folder_key(folder)}"):
        here = records.find_record(folder)
        files: Files = {
            **{
                file.name: Download(file.sha256, partial(registry.download, file))
                for file in release.artifacts
            },
            INSTALL_FILE: records.install_note(record).encode(),
            **parts.documents,
        }
        known = records.checksums_of(here.artifacts if here else ())
        unlisted = _documents_of(here, folder) if here else ()
        update_tracked(folder, files, known, unlisted, registry.reporter)
        # The record of a build in this very folder knows its image, and is worth more.
        if not (here and here.image_id and release_of(here).id == release.id):
            _files.write_atomic(folder / RECORD_FILE, records.encode_json(record))
    return record


def require_replaceable(folder: Path, release: Release, registry: Registry) -> None:
    """Raise if the folder holds a later build of this machine that the registry lacks."""
    there = records.find_record(folder)
    is_later = there and there.log and there.created > release.created
    if there and is_later and release_of(there).fixed_tag not in registry.tags():
        raise InputError(
            "newer-build",
            f"{folder} holds a build of {there.created}, which is newer and is not in {registry}.",
            "Choose another folder, or remove that one.",
        )


def _require_no_secret(parts: Parts, registry: Registry) -> None:
    texts = {RECORD_FILE: records.encode_json(parts.record), **parts.documents}
    require_no_secret(registry.repository.connection.secrets(), texts)


def _documents_of(record: Record, folder: Path) -> Iterator[str]:
    """Yield the files that describe that build, which another machine may have written."""
    if records.is_install_note(folder / INSTALL_FILE, record):
        yield INSTALL_FILE
    yield from (
        name for name in _documents.MEDIA_TYPES if _documents.describes(folder / name, record)
    )


@contextmanager
def _staging(folder: Path) -> Iterator[Path]:
    """Yield a folder that outlives a failure, so that whole files are not fetched again."""
    staging = folder.with_name(f".{folder.name}.pulling")
    for leftover in (mark.parent for mark in folder.parent.glob(f".*.pulling/{_STAGING_MARK}")):
        with _files.try_lock_folder(leftover) as idle:
            if idle and leftover != staging:
                shutil.rmtree(leftover, ignore_errors=True)
    staging.mkdir(parents=True, exist_ok=True)
    (staging / _STAGING_MARK).touch()
    _files.remove_partial_files(staging)
    with _files.lock_folder_shared(staging):
        yield staging
        shutil.rmtree(staging, ignore_errors=True)


def _download(registry: Registry, artifact: Artifact, staging: Path, final: Path) -> Path:
    for path in (final / artifact.name, staging / artifact.name):
        if path.is_file() and _files.sha256_of(path) == artifact.sha256:
            return path
    registry.download(artifact, path)
    return path


def _with_image(
    record: Record, release: Release, registry: Registry, part: Descriptor, catalog: Catalog
) -> tuple[Record, str | None]:
    """Pull the image by digest, so that the engine checks every layer, and audit it. Also return
    the name that this gave it, unless the engine had the image already."""
    repository = registry.repository
    config = repository.required_manifest(part.digest, release.fixed_tag).config
    reference = f"{repository.address}@{part.digest}"
    # An image's id is the digest of its config; with containerd, that of its manifest.
    image = (config and _engine.inspect_image(config.digest)) or _engine.inspect_image(part.digest)
    downloaded = reference if image is None else None
    if downloaded:
        registry.reporter.step(f"Pull the image, {format_size(release.image_size or 0)}")
        tls = repository.connection.origin().startswith("https:")
        repository.connection.retry(lambda: _docker_pull(reference, repository.address.host, tls))
        image = _engine.inspect_image(reference)
    try:
        if image is None or image.labels.get(_labels.DIGEST) != release.plan.digest:
            raise bad_answer(repository.address, f"an image that is not that of {release.tag}")
        _audit(image, release, registry, catalog)
    except RocmbuildError:
        if downloaded:
            _engine.untag(downloaded)
        raise
    return structs.replace(record, image_id=image.id, image_size=image.size), downloaded


def _audit(image: _engine.Image, release: Release, registry: Registry, catalog: Catalog) -> None:
    """Audit the image here, since the record's verdict is only its writer's claim."""
    plan = release.plan
    registry.reporter.step("Audit the image")
    report = audit_built_image(image.id, plan.gfx, plan.rocm, catalog)
    said = format_verdict(report, plan.name)
    if report.verdict == "fail":
        remedy = "It has not been tagged. Tell its publisher, or build it with --registry ''."
        raise FailedError("audit-failed", said, remedy)
    if report.verdict != "ok":
        registry.reporter.note(f"warning: {said}")


def _docker_pull(reference: str, host: str, tls: bool) -> None:
    try:
        _engine.pull(reference, platform="linux/amd64", tls=tls)
    except DockerError as error:
        # A port or a digest can look like an HTTP status.
        said = error.message.replace(reference, "").replace(host, "")
        if _DENIED.search(said):
            remedy = f"Run `docker login {host}`."
            raise MachineError("registry-denied", error.message, remedy) from None
        if found := _TRANSIENT.search(said):
            raise TransientError(f"docker pull met {found[0]!r}") from None
        if "HTTP response to HTTPS client" in said:
            error.remedy = f'Add {host} to "insecure-registries" in /etc/docker/daemon.json.'
        raise
