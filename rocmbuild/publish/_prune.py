"""Finds the releases that newer ones have replaced, and removes them."""

from collections.abc import Iterable, Iterator, Sequence
from contextlib import suppress

import msgspec

from rocmbuild.errors import FailedError
from rocmbuild.publish import _cosign
from rocmbuild.publish._oci import INDEX, Digest, Repository, digest_of
from rocmbuild.publish._registry import REMOVAL_TAG, Registry
from rocmbuild.publish._release import Release

_REMOVAL_ANNOTATION = "org.rocmbuild.removal"
_REMOVAL_TYPE = "application/vnd.rocmbuild.removal.v1+json"


class _Removal(msgspec.Struct, frozen=True):
    """Stays in the registry while a release is removed, so that a killed run can be finished."""

    tag: str
    index: Digest
    parts: tuple[Digest, ...]

    @property
    def release_id(self) -> str:
        return self.tag.rpartition("-")[2]


def old_releases(registry: Registry) -> list[Release]:
    """Return the releases that a newer one of their name has replaced, and that nothing else needs.
    A name whose newest cannot be read keeps all of its releases."""
    current = registry.releases()
    kept = {release.fixed_tag for release in current}
    old = []
    for name in sorted({release.tag for release in current}):
        # Either clock may be the wrong one, so a release from the future may be the newest.
        history = [release for release in registry.history(name) if not release.dated_in_future]
        kept.update(_newest_signed(registry, history))
        # The first is ahead of its name's tag after an interrupted push.
        old += [release for release in history[1:] if release.fixed_tag not in kept]
    needed = _needed(registry, [release.fixed_tag for release in old]) if old else set()
    digest_under = registry.repository.digest_under
    return [release for release in old if digest_under(release.fixed_tag) not in needed]


def _newest_signed(registry: Registry, history: Sequence[Release]) -> Iterator[str]:
    """Yield the tags of the signed releases, down to the first that a trusted signer has signed."""
    repository = registry.repository
    for release in history:
        digest = repository.digest_under(release.fixed_tag)
        if digest and _cosign.signatures(repository, digest):
            yield release.fixed_tag
            with suppress(FailedError):
                if not registry.trust or registry.trusted_index(release):
                    return


def unfinished_removals(registry: Registry) -> list[str]:
    """Return the fixed tags of the releases of which a killed run left parts."""
    tags = (removal.tag for removal in _removals(registry).values())
    return [tag for tag in tags if tag not in registry.tags()]


def remove_releases(registry: Registry, releases: Sequence[Release]) -> None:
    """Remove them with their results and signatures, and finish what a killed run began. Whatever
    another tag leads to stays."""
    repository = registry.repository
    registry.refresh()
    if releases:
        # A registry that cannot delete says so here, before it is given a list to keep for ever.
        repository.delete(digest_of(b""))
    needed = _needed(registry, [release.fixed_tag for release in releases]) if releases else set()
    for release in releases:
        index = repository.digest_under(release.fixed_tag)
        if index is None or index in needed:
            registry.reporter.note(f"{release.fixed_tag} is gone, or has another tag and stays.")
            continue
        registry.reporter.step(f"Remove {release.fixed_tag}")
        owners = (index, *_cosign.signatures(repository, index))
        parts = tuple(part for owner in owners for part in _parts(repository, owner))
        content = msgspec.json.encode(_Removal(release.fixed_tag, index, parts))
        blob = repository.put_bytes(content, _REMOVAL_TYPE)
        annotations = {_REMOVAL_ANNOTATION: content.decode()}
        repository.put_files(blob, [blob], annotations, f"removing--{release.id}")
        # The index goes first, so that nobody finds a release that lacks a part.
        repository.delete(index)
    registry.refresh()
    _remove_leftovers(registry)
    registry.refresh()


def _remove_leftovers(registry: Registry) -> None:
    repository, removals = registry.repository, _removals(registry)
    leftovers: list[str] = []
    for removal in removals.values():
        # One whose index is there was not begun, or has been pushed again.
        if removal.tag not in registry.tags() and not repository.digest_under(removal.index):
            leftovers += [*_cosign.signatures(repository, removal.index), *removal.parts]
            leftovers += registry.result_tags(removal.release_id)
    needed = _needed(registry, leftovers) if leftovers else set()
    for reference in leftovers:
        if repository.digest_under(reference) not in needed:
            repository.delete(reference)
    for tag in removals:
        repository.delete(tag)


def _removals(registry: Registry) -> dict[str, _Removal]:
    repository, found = registry.repository, {}
    for tag in filter(REMOVAL_TAG.fullmatch, registry.tags()):
        manifest = repository.manifest(tag)
        if manifest and (text := manifest.annotations.get(_REMOVAL_ANNOTATION)):
            found[tag] = repository.decode(text.encode(), _Removal, f"a list, {tag},")
    return found


def _needed(registry: Registry, removed: Iterable[str]) -> set[str]:
    """Return the digests that any tag but those leads to, also through a user's own index."""
    repository, found = registry.repository, set()
    for tag in set(registry.tags()).difference(removed):
        if digest := repository.digest_under(tag):
            found |= {digest, *_parts(repository, tag)}
    return found


def _parts(repository: Repository, reference: str) -> Iterator[str]:
    manifest = repository.manifest(reference)
    for part in manifest.manifests if manifest else ():
        yield part.digest
        if part.media_type == INDEX:
            yield from _parts(repository, part.digest)
