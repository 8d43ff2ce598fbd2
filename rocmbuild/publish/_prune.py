"""Finds the releases that newer ones have replaced, and removes them."""

from collections.abc import Iterator, Sequence
from contextlib import suppress

from rocmbuild.errors import FailedError
from rocmbuild.publish import _cosign
from rocmbuild.publish._registry import Registry
from rocmbuild.publish._release import FIXED_TAG, Release


def old_releases(registry: Registry) -> list[Release]:
    """Return the releases that a newer one of their name has replaced, and that nothing else needs.
    A name whose newest cannot be read keeps all of its releases."""
    current = registry.releases()
    kept = {release.fixed_tag for release in current}
    digest_under = registry.repository.digest_under
    named = set(map(digest_under, registry.named_tags()))
    old = []
    for name in sorted({release.tag for release in current}):
        # Either clock may be the wrong one, so a release from the future may be the newest.
        history = [release for release in registry.history(name) if not release.dated_in_future]
        kept.update(_newest_signed(registry, history))
        # The first is ahead of its name's tag after an interrupted push.
        old += [
            release
            for release in history[1:]
            if release.fixed_tag not in kept and digest_under(release.fixed_tag) not in named
        ]
    return old


def _newest_signed(registry: Registry, history: Sequence[Release]) -> Iterator[str]:
    """Yield the tags of the signed releases, down to the first that a trusted signer has signed.
    One above it may have failed to verify only for an outage."""
    repository = registry.repository
    for release in history:
        digest = repository.digest_under(release.fixed_tag)
        if digest and _cosign.signatures(repository, digest):
            yield release.fixed_tag
            with suppress(FailedError):
                if not registry.trust or registry.trusted_index(release):
                    return


def remove_releases(registry: Registry, releases: Sequence[Release]) -> None:
    """Remove them with their results, their signatures, and the parts that no other has."""
    repository, removed = registry.repository, {release.fixed_tag for release in releases}
    others = [tag for tag in registry.tags() if FIXED_TAG.fullmatch(tag) and tag not in removed]
    needed = {part for tag in others if removed for part in _parts(registry, tag)}
    # A user may have given a tag to a release's image.
    needed |= set(
        filter(None, map(repository.digest_under, registry.named_tags() if removed else ()))
    )
    for release in releases:
        registry.reporter.step(f"Remove {release.fixed_tag}")
        if (index := repository.digest_under(release.fixed_tag)) is None:
            continue
        parts = [part for part in _parts(registry, release.fixed_tag) if part not in needed]
        signatures = _cosign.signatures(repository, index)
        parts += [part for signature in signatures for part in _parts(registry, signature)]
        # The index goes first, so that nobody finds a release that lacks a part.
        for reference in (index, *parts, *signatures, *registry.result_tags(release.id)):
            repository.delete(reference)
    registry.refresh()


def _parts(registry: Registry, reference: str) -> Iterator[str]:
    manifest = registry.repository.manifest(reference)
    yield from (part.digest for part in (manifest.manifests if manifest else ()))
