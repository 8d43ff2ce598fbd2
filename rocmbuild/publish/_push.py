"""Publishes a build. Everything is uploaded by digest first, and the tags are written last."""

from collections.abc import Sequence
from pathlib import Path

import msgspec
from msgspec import structs

from rocmbuild import _engine
from rocmbuild._files import sha256_of
from rocmbuild._network import mirror_addresses
from rocmbuild._text import format_size
from rocmbuild.catalog import Catalog, load_catalog
from rocmbuild.container import FullOptions
from rocmbuild.errors import FailedError, InputError
from rocmbuild.publish import _cosign, _documents, _proof, _verdicts
from rocmbuild.publish._dates import recency
from rocmbuild.publish._image import upload_image
from rocmbuild.publish._leaks import addresses_in, require_no_secret
from rocmbuild.publish._local import with_latest_results
from rocmbuild.publish._oci import INDEX, NO_PLATFORM, Descriptor, Manifest, Repository
from rocmbuild.publish._registry import RECORD_TYPE, RELEASE_ANNOTATION, Registry
from rocmbuild.publish._release import Release, defect_of, public_record, release_of
from rocmbuild.records import (
    PROVENANCE_FILE,
    RECORD_FILE,
    SBOM_FILE,
    Artifact,
    Record,
    SmokeResult,
    emulation_failures,
    encode_json,
    kind_of_test,
)

_TITLE, _CREATED = f"{_documents.OCI}title", f"{_documents.OCI}created"
_WHEEL_TYPE = "application/vnd.rocmbuild.wheel.v1+zip"
_LIBRARY_TYPE = "application/vnd.rocmbuild.library.v1.tar+gzip"
_WHOLE_CHECK = FullOptions()
_IMAGE_PLATFORM: dict[str, object] = {"architecture": "amd64", "os": "linux"}


def push(
    record: Record,
    registry: Registry,
    mirrors: Sequence[str] = (),
    *,
    catalog: Catalog | None = None,
    full_check: FullOptions | None = _WHOLE_CHECK,
) -> Release:
    """Publish the image, wheels, libraries and record. What is there already is not sent again,
    and what the registry has lost is restored. The tests that the build lacks are run first, on
    the software GPU, whose compile ``mirrors`` serve. ``full_check=None`` leaves that out."""
    record = with_latest_results(record)
    require_publishable(record)
    catalog = catalog or load_catalog()
    if full_check and (targets := _proof.targets_without_full_check(record, catalog)):
        _require_local_parts(record)
        registry.require_writable()
        record = _proof.with_full_checks(
            record, targets, mirrors, registry.reporter, catalog, full_check
        )
    if targets := _proof.targets_without_pass(record):
        _require_local_parts(record)
        registry.require_writable()
        record = _proof.with_passes(record, targets, mirrors, registry.reporter)
    repository, release = registry.repository, release_of(record)
    registry.refresh()
    if release.dated_in_future:
        repository.reporter.note(f"warning: this build is dated in the future, {release.created}.")
    index = repository.manifest(release.fixed_tag)
    is_complete = index is not None and repository.is_complete(index)
    head = repository.manifest(release.tag)
    if head is not None and RELEASE_ANNOTATION not in head.annotations:
        raise InputError(
            "foreign-tag",
            f"{registry.reference(release.tag)} exists, and is not a release of rocmbuild.",
            "Delete that tag, or push to another repository.",
        )
    is_signed = not registry.signer or registry.has_own_signature(release.fixed_tag)
    if index is not None and is_complete and is_signed:
        repository.reporter.note("This build is published already.")
    else:
        if index is not None and not is_complete:
            repository.reporter.note("The registry has lost a part of this build; restoring it.")
        _require_local_parts(record)
        secrets = repository.connection.secrets([*mirror_addresses(mirrors), *addresses_in(record)])
        public = public_record(record)
        texts = {RECORD_FILE: encode_json(public), **_documents_of(public, None)}
        texts["The annotations"] = msgspec.json.encode(_documents.annotations(public))
        require_no_secret(secrets, texts, [Path(file.path) for file in record.artifacts])
        uploaded = _upload(record, release, repository)
        if not repository.is_complete(uploaded):
            raise repository.lost(f"A part of {release.fixed_tag} that has just been sent")
        # Only what has been uploaded from here is signed, and before any tag leads to it.
        if registry.signer:
            _cosign.sign(repository, repository.put_manifest(uploaded).digest, registry.signer)
        if index is None or registry.signer or not repository.is_complete(index):
            index = uploaded
            repository.put_manifest(index, release.fixed_tag)
    _move_tag(release, index, repository)
    return attach(record, registry)


def _move_tag(release: Release, index: Manifest, repository: Repository) -> None:
    head = repository.manifest(release.tag)
    # This annotation is also there in a release of a later format.
    created = head.annotations.get(_CREATED, "") if head else ""
    if created and recency(created) > release.recency:
        repository.reporter.note(f"{release.tag} stays with the build of {created[:25]}.")
    elif head != index:
        repository.put_manifest(index, release.tag)


def attach(record: Record, registry: Registry) -> Release:
    """Add the record's results, from cards and the software GPU, to its published release."""
    local = release_of(record)
    registry.refresh()
    if (release := registry.release(local.fixed_tag)) is None:
        raise InputError(
            "not-published",
            f"{registry} does not hold this build of {record.plan.name} ({record.created}).",
            "Push it first; or pull the published one, and run `rocmbuild smoke` on that.",
        )
    return attach_results(release, local.results, registry)


def attach_results(release: Release, results: Sequence[SmokeResult], registry: Registry) -> Release:
    merged = release.with_results(results)
    for result in merged.results:
        if result not in release.results:
            registry.add_result(release, result)
    return merged


def require_publishable(record: Record) -> None:
    """Raise unless this result may be given to others."""
    name, verdict = record.plan.name, record.audit.get("verdict")
    if failed := emulation_failures(record.emulation):
        raise FailedError(
            "emulation-failed",
            f"{name} failed its {kind_of_test(failed[0])} on the software GPU, as "
            f"{failed[0].emulated_gfx}: {failed[0].message}",
            "Fix the cause and build again. If it is published already, "
            "`rocmbuild push --smoke-only` warns others.",
        )
    if record.rehearsal or record.evidence == "rehearsed":
        raise FailedError(
            "rehearsal", f"{name} was built from stand-ins.", "Build it without --rehearsal."
        )
    if not record.passed_audit or record.evidence == "untested":
        raise FailedError(
            "audit-failed",
            f"{name} did not pass its audit (the verdict is {verdict}).",
            "`rocmbuild audit` on its wheels says why. Fix that, and build again.",
        )
    if cards := _verdicts.failed_on(record.smoke):
        flag = " --full" if any(run.full for run in _verdicts.card_failures(record.smoke)) else ""
        raise FailedError(
            "smoke-failed",
            f"{name} failed its smoke test on {', '.join(cards)}.",
            f"Fix the cause and pass `rocmbuild smoke{flag}` there. If it is published already, "
            "`rocmbuild push --smoke-only` warns others.",
        )
    if fault := defect_of(release_of(record)):
        raise InputError("bad-record", f"The record of {name} is wrong: {fault}.", "Build again.")


def require_intact(artifact: Artifact) -> None:
    path = Path(artifact.path)
    if not path.is_file() or sha256_of(path) != artifact.sha256:
        raise FailedError(
            "changed-file",
            f"{path} is {'not the file that was audited' if path.exists() else 'gone'}.",
            "Run `rocmbuild build` again; its cache makes that quick.",
        )


def _require_local_parts(record: Record) -> None:
    for artifact in record.artifacts:
        require_intact(artifact)
    if record.plan.image and not (record.image_id and _engine.inspect_image(record.image_id)):
        raise FailedError(
            "no-image",
            f"The image of {record.plan.name} that was audited is not in this engine.",
            "Run `rocmbuild build` again; its cache makes that quick.",
        )


def _documents_of(public: Record, image_digest: str | None) -> dict[str, bytes]:
    provenance = _documents.provenance(public, image_digest)
    return {SBOM_FILE: _documents.sbom(public), PROVENANCE_FILE: provenance}


def _upload(record: Record, release: Release, repository: Repository) -> Manifest:
    # The smallest part goes first, so that a wrong login shows before any layer is compressed.
    public = public_record(record)
    content, annotations = encode_json(public), _documents.annotations(public)
    repository.put_bytes(content, RECORD_TYPE)
    image = upload_image(repository, record.image_id) if record.image_id else None
    files = [_upload_file(repository, file, _WHEEL_TYPE) for file in record.wheels]
    files += [_upload_file(repository, file, _LIBRARY_TYPE) for file in record.libraries]
    # Quay drops what no tag refers to after an hour, so both manifests wait until now.
    config, parts = repository.put_bytes(content, RECORD_TYPE), []
    if image is not None:
        stored = repository.put_manifest(structs.replace(image, annotations=annotations))
        parts.append(structs.replace(stored, platform=_IMAGE_PLATFORM))
        release = structs.replace(release, image_size=sum(layer.size for layer in image.layers))
    for name, document in _documents_of(public, parts[0].digest if parts else None).items():
        blob = repository.put_bytes(document, _documents.MEDIA_TYPES[name])
        files.append(structs.replace(blob, annotations={_TITLE: name}))
    parts.append(structs.replace(repository.put_files(config, files, {}), platform=NO_PLATFORM))
    return Manifest(
        schema_version=2,
        media_type=INDEX,
        manifests=tuple(parts),
        annotations=annotations | {RELEASE_ANNOTATION: msgspec.json.encode(release).decode()},
    )


def _upload_file(repository: Repository, artifact: Artifact, media_type: str) -> Descriptor:
    repository.reporter.step(f"Upload {artifact.name}, {format_size(artifact.size)}")
    blob = Descriptor(
        media_type=media_type,
        digest=f"sha256:{artifact.sha256}",
        size=artifact.size,
        annotations={_TITLE: artifact.name},
    )
    with open(artifact.path, "rb") as file:
        repository.put_blob(blob, file)
    return blob
