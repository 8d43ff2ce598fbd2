"""Reads a release's record and documents, and finds its image."""

from collections.abc import Mapping
from dataclasses import dataclass

from msgspec import structs

from rocmbuild._migrations import stored
from rocmbuild.catalog import OVERRIDE
from rocmbuild.publish import _documents, _verdicts
from rocmbuild.publish._http import bad_answer
from rocmbuild.publish._oci import Descriptor, Manifest
from rocmbuild.publish._registry import Registry
from rocmbuild.publish._release import Release, public_record, release_of
from rocmbuild.records import Record


@dataclass(frozen=True)
class Parts:
    """Holds a release's record and image, and its SBOM and provenance by file name."""

    record: Record
    image: Descriptor | None
    documents: dict[str, bytes]


def read_parts(release: Release, registry: Registry, overrides: Mapping[str, str]) -> Parts:
    """Verify the release's signature, and then read its parts."""
    index = registry.trusted_index(release)
    record, files = _checked_record(release, registry, index)
    env = dict(record.plan.env)
    if overrides and len(release.targets) == 1:
        env[OVERRIDE] = next(iter(overrides.values()))
    plan = structs.replace(record.plan, env=env, overrides=dict(overrides))
    record = structs.replace(record, plan=plan, image=plan.image, image_id=None, smoke=())
    record = _verdicts.with_emulated_runs(record, (*release.full_checks, *release.emulation))
    titled = {blob.annotations.get(f"{_documents.OCI}title"): blob for blob in files.layers}
    return Parts(
        _verdicts.with_results(record, release.smoke),
        index.manifests[0] if plan.image else None,
        {
            name: registry.repository.get_bytes(titled[name], name)
            for name in _documents.MEDIA_TYPES
            if name in titled
        },
    )


def _checked_record(
    release: Release, registry: Registry, index: Manifest
) -> tuple[Record, Manifest]:
    """Return the record and the files' manifest, or raise unless it agrees with the release."""
    repository = registry.repository
    if len(index.manifests) != (2 if release.plan.image else 1):
        raise bad_answer(repository.address, f"a release, {release.tag}, that lacks a part")
    content, files = registry.read_record(index, release.fixed_tag)
    record = public_record(repository.decode(content, Record, "a record", stored.record))
    later = ("smoke", "emulated", "emulation", "full_checks", "image_size")
    stated = structs.replace(release_of(record), **{key: getattr(release, key) for key in later})
    if stated != release or record.rehearsal or not record.passed_audit:
        raise bad_answer(repository.address, f"a record that is not that of {release.tag}")
    return record, files
