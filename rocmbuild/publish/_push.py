"""Publishes a build. Everything is uploaded by digest first, and the tags are written last."""

from pathlib import Path

import msgspec
from msgspec import structs

from rocmbuild import _engine
from rocmbuild._files import sha256_of
from rocmbuild._text import size_in_words
from rocmbuild.errors import FailedError, InputError
from rocmbuild.publish import _verdicts
from rocmbuild.publish._image import upload_image
from rocmbuild.publish._oci import INDEX, MANIFEST, Descriptor, Manifest, Repository
from rocmbuild.publish._registry import RECORD_TYPE, RELEASE_NOTE, Registry
from rocmbuild.publish._release import Release, fault_in, public_record, release_of
from rocmbuild.records import Artifact, Record
from rocmbuild.records._record import encode

_TITLE = "org.opencontainers.image.title"
_WHEEL_TYPE = "application/vnd.rocmbuild.wheel.v1+zip"
_LIBRARY_TYPE = "application/vnd.rocmbuild.library.v1.tar+gzip"
_IMAGE_PLATFORM: dict[str, object] = {"architecture": "amd64", "os": "linux"}
# No engine takes this for its own, so `docker pull` passes over the files.
_NO_PLATFORM: dict[str, object] = {"architecture": "unknown", "os": "unknown"}


def push(record: Record, registry: Registry) -> Release:
    """Publish the image, wheels, libraries and record. What is there already is not sent again."""
    require_fit(record)
    repository, release = registry._repository, release_of(record)
    registry.refresh()
    index = repository.manifest(release.fixed_tag)
    if index is None or not all(repository.manifest(part.digest) for part in index.manifests):
        _require_whole(record)
        index = _upload(record, release, repository)
        repository.put_manifest(index, release.fixed_tag)
    else:
        repository.reporter.note("This build is published already.")
    head = registry._readable(release.tag)
    if head is not None and head.time > release.time:
        repository.reporter.note(f"{release.tag} stays with the newer build of {head.created}.")
    elif repository.manifest(release.tag) != index:
        repository.put_manifest(index, release.tag)
    return attach(record, registry)


def attach(record: Record, registry: Registry) -> Release:
    """Add the record's smoke results, passed or failed, to its published release."""
    local = release_of(record)
    registry.refresh()
    if (release := registry.release(local.fixed_tag)) is None:
        raise InputError(
            "not-published",
            f"{registry} does not hold this build of {record.plan.name} ({record.created}).",
            "Push it first; or pull the published one, and run `rocmbuild smoke` on that.",
        )
    for result in local.smoke:
        if result not in release.smoke:
            registry._attach(release, result)
    return structs.replace(release, smoke=_verdicts.public_results((*release.smoke, *local.smoke)))


def require_fit(record: Record) -> None:
    """Raise unless this result may be given to others."""
    name, verdict = record.plan.name, record.audit.get("verdict")
    if record.rehearsal or record.evidence == "rehearsed":
        raise FailedError(
            "rehearsal", f"{name} was built from stand-ins.", "Build it without --rehearsal."
        )
    if verdict != "ok" or record.evidence == "untested":
        raise FailedError(
            "audit-failed",
            f"{name} did not pass its audit (the verdict is {verdict}).",
            "`rocmbuild audit` on its wheels says why. Mend that, and build again.",
        )
    if cards := _verdicts.failed_on(record.smoke):
        raise FailedError(
            "smoke-failed",
            f"{name} failed its smoke test on {', '.join(cards)}.",
            "Mend the cause and pass `rocmbuild smoke` there. If it is published already, "
            "`rocmbuild push --smoke-only` warns others.",
        )
    if fault := fault_in(release_of(record)):
        raise InputError("bad-record", f"The record of {name} is wrong: {fault}.", "Build again.")


def require_intact(artifact: Artifact) -> None:
    path = Path(artifact.path)
    if not path.is_file() or (path.stat().st_size, sha256_of(path)) != (
        artifact.size,
        artifact.sha256,
    ):
        raise FailedError(
            "changed-file",
            f"{path} is {'not the file that was audited' if path.exists() else 'gone'}.",
            "Run `rocmbuild build` again; its cache makes that quick.",
        )


def _require_whole(record: Record) -> None:
    for artifact in record.artifacts:
        require_intact(artifact)
    if record.plan.image and not (record.image_id and _engine.inspect_image(record.image_id)):
        raise FailedError(
            "no-image",
            f"The image of {record.plan.name} that was audited is not in this engine.",
            "Run `rocmbuild build` again; its cache makes that quick.",
        )


def _upload(record: Record, release: Release, repository: Repository) -> Manifest:
    # The small parts go first, so that a wrong login shows before any layer is compressed.
    config = repository.put_bytes(encode(public_record(record)), RECORD_TYPE)
    files = [_upload_file(repository, one, _WHEEL_TYPE) for one in record.wheels]
    files += [_upload_file(repository, one, _LIBRARY_TYPE) for one in record.libraries]
    bundle = Manifest(schema_version=2, media_type=MANIFEST, config=config, layers=tuple(files))
    parts = [structs.replace(repository.put_manifest(bundle), platform=_NO_PLATFORM)]
    if record.image_id:
        image = upload_image(repository, record.image_id)
        parts.insert(0, structs.replace(repository.put_manifest(image), platform=_IMAGE_PLATFORM))
        release = structs.replace(release, image_size=sum(layer.size for layer in image.layers))
    return Manifest(
        schema_version=2,
        media_type=INDEX,
        manifests=tuple(parts),
        annotations={
            _TITLE: release.plan.name,
            "org.opencontainers.image.created": release.created,
            RELEASE_NOTE: msgspec.json.encode(release).decode(),
        },
    )


def _upload_file(repository: Repository, artifact: Artifact, media_type: str) -> Descriptor:
    repository.reporter.step(f"Upload {artifact.name}, {size_in_words(artifact.size)}")
    blob = Descriptor(
        media_type=media_type,
        digest=f"sha256:{artifact.sha256}",
        size=artifact.size,
        annotations={_TITLE: artifact.name},
    )
    with open(artifact.path, "rb") as file:
        repository.put_blob(blob, file)
    return blob
