"""Finds the releases that newer ones have replaced, and removes them."""

from collections.abc import Iterator, Sequence

from rocmbuild.publish import _cosign
from rocmbuild.publish._registry import Registry
from rocmbuild.publish._release import FIXED_TAG, Release


def old_releases(registry: Registry) -> list[Release]:
    """All but the newest of each name, and what `pull` takes in place of one that has failed.
    A name whose newest cannot be read keeps all of its releases."""
    current = registry.releases()
    kept = {release.fixed_tag for release in current}
    old = []
    for name in sorted({release.tag for release in current}):
        # The first is ahead of its name's tag after an interrupted push.
        old += [one for one in list(registry._history(name))[1:] if one.fixed_tag not in kept]
    return old


def remove_releases(registry: Registry, releases: Sequence[Release]) -> None:
    """With their results and signatures, and the parts that no other release has. The registry's
    own garbage collection then frees the space."""
    repository, doomed = registry._repository, {release.fixed_tag for release in releases}
    others = [tag for tag in registry._tags() if FIXED_TAG.fullmatch(tag) and tag not in doomed]
    needed = {part for tag in others if doomed for part in _parts(registry, tag)}
    for release in releases:
        registry._reporter.step(f"Remove {release.fixed_tag}")
        if (index := repository.digest_under(release.fixed_tag)) is None:
            continue
        parts = [one for one in _parts(registry, release.fixed_tag) if one not in needed]
        signatures = _cosign.signatures(repository, index)
        parts += [part for one in signatures for part in _parts(registry, one)]
        # The index goes first, so that nobody finds a release that lacks a part.
        for reference in (index, *parts, *signatures, *registry._result_tags(release.id)):
            repository.delete(reference)
    registry.refresh()


def _parts(registry: Registry, reference: str) -> Iterator[str]:
    manifest = registry._repository.manifest(reference)
    yield from (part.digest for part in (manifest.manifests if manifest else ()))
