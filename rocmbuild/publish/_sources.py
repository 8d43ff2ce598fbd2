"""Finds a site's releases, in folders of results or in a registry."""

import os
from collections.abc import Callable, Collection, Iterator, Sequence
from pathlib import Path
from typing import NamedTuple, NoReturn

from rocmbuild._files import copy_atomic
from rocmbuild._paths import user_path
from rocmbuild._reporter import Reporter
from rocmbuild._secrets import Secrets
from rocmbuild._text import format_size
from rocmbuild.errors import FailedError, InputError, RocmbuildError
from rocmbuild.publish._leaks import addresses_in, require_no_secret
from rocmbuild.publish._local import with_latest_results
from rocmbuild.publish._oci import UnreadableError
from rocmbuild.publish._parts import read_parts
from rocmbuild.publish._proof import require_some_pass
from rocmbuild.publish._push import require_intact, require_publishable
from rocmbuild.publish._registry import Registry
from rocmbuild.publish._release import Release, release_of
from rocmbuild.records import RECORD_FILE, Artifact, Record, read_record


class Candidate(NamedTuple):
    """Holds a release, a function that puts one of its files at a path, its verified signer, and
    the addresses whose tokens must not be published."""

    release: Release
    fetch: Callable[[Artifact, Path], None]
    signer: str | None = None
    addresses: Sequence[str] = ()


def in_registry(registry: Registry, offered: Collection[str]) -> Iterator[Candidate]:
    """Yield its releases. One that cannot be read raises, as does a bad one of a tag that the site
    has ``offered``, or the site would lose its wheels."""
    releases = registry.releases()
    for tag, error in registry.skipped.items():
        if isinstance(error, UnreadableError) or tag in offered:
            raise FailedError(
                error.id,
                f"{error.message} The site is left as it was.",
                f"Upgrade rocmbuild if a newer one pushed {tag}; otherwise delete that tag.",
            )
    for release in releases:
        if cards := release.failed_on:
            registry.reporter.note(
                f"Left out: {release.fixed_tag} failed its smoke test on {', '.join(cards)}."
            )
        else:
            if registry.trust or registry.needs_signer:
                read_parts(release, registry, {})
            yield Candidate(release, registry.download, registry.signer_of(release))


def in_folder(path: str | Path, reporter: Reporter) -> Iterator[Candidate]:
    """Yield the builds that could be pushed. A record or a folder that cannot be read raises."""

    def fail(error: OSError) -> NoReturn:
        raise error

    if not (folder := user_path(path)).is_dir():
        raise InputError(
            "bad-path", f"{folder} is not a folder.", "Name one that `build` wrote to."
        )
    for parent, children, names in os.walk(folder, onerror=fail):
        children[:] = sorted(
            child for child in children if not child.startswith(".") and child != "lost+found"
        )
        # A build's folder may be a link to another disk, which the walk does not enter.
        links = [Path(parent, child) for child in children if Path(parent, child).is_symlink()]
        paths = [link / RECORD_FILE for link in links if os.path.lexists(link / RECORD_FILE)]
        for link in (Path(parent, name) for name in names if "-gfx" in name):
            # Raises for a build on a disk that is not mounted.
            link.stat()
        if RECORD_FILE in names:
            paths.append(Path(parent, RECORD_FILE))
        for file in paths:
            record = with_latest_results(read_record(file))
            try:
                require_publishable(record)
                require_some_pass(record)
            except RocmbuildError as error:
                reporter.note(f"Left out: {error.message}")
            else:
                yield _local(record, reporter)


def _local(record: Record, reporter: Reporter) -> Candidate:
    files = {artifact.sha256: artifact for artifact in record.artifacts}

    def fetch(artifact: Artifact, path: Path) -> None:
        reporter.step(f"Copy {artifact.name}, {format_size(artifact.size)}")
        require_intact(files[artifact.sha256])
        source = Path(files[artifact.sha256].path)
        require_no_secret(Secrets(addresses_in(record)), {}, [source])
        copy_atomic(source, path)

    return Candidate(release_of(record), fetch, addresses=addresses_in(record))
