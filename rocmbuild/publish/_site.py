"""Writes the static site: the wheel indexes, the catalogue and the files that they link to."""

import hashlib
import os
import re
from collections.abc import Iterable, Sequence
from dataclasses import dataclass
from functools import partial
from operator import attrgetter
from pathlib import Path
from typing import Literal

import msgspec
from msgspec import structs

from rocmbuild import _outputs
from rocmbuild._files import write_atomic
from rocmbuild._migrations import stored
from rocmbuild._outputs import Checksums, Download, Update
from rocmbuild._paths import user_path
from rocmbuild._reporter import Reporter
from rocmbuild._secrets import Secrets
from rocmbuild._text import format_size
from rocmbuild.catalog import Catalog, load_catalog
from rocmbuild.errors import InputError
from rocmbuild.publish import _sources
from rocmbuild.publish._address import parse_address
from rocmbuild.publish._catalogue import catalogue_page
from rocmbuild.publish._cosign import PUBLIC_KEY, TRUSTED_IDENTITY
from rocmbuild.publish._documents import source_url
from rocmbuild.publish._index import SiteUrls, index_pages, index_paths
from rocmbuild.publish._leaks import require_no_secret
from rocmbuild.publish._registry import Registry
from rocmbuild.publish._release import Release
from rocmbuild.publish._sources import Candidate
from rocmbuild.records import Artifact, checksums_of, encode_json, process_lock

_CONTENTS = "catalogue.json"
_PAGES_LIMIT = 1e9
_OWN_FILE = re.compile(r"(simple|wheels|keys)(/\w[\w.+!-]*)+", re.ASCII)


class Site(msgspec.Struct, frozen=True, kw_only=True):
    """Holds catalogue.json. Paths are relative, and ``checksums`` says what may be replaced."""

    schema: Literal[1] = 1
    releases: tuple[Release, ...] = ()
    indexes: tuple[str, ...] = ()
    files: tuple[str, ...] = ()
    size: int = 0
    checksums: Checksums = {}


@dataclass(frozen=True, kw_only=True)
class SiteOptions:
    """Holds the flags of ``rocmbuild index``. ``registry`` is for the `pull` lines of folders."""

    out: str | Path
    base_url: str | None = None
    wheel_base_url: str | None = None
    wheel_dir: str | Path | None = None
    registry: str | None = None
    build_tags: bool = False
    report_url: str | None = None
    source_url: str | None = None


def write_site(
    source: Registry | Sequence[str | Path],
    options: SiteOptions,
    catalog: Catalog | None = None,
    reporter: Reporter | None = None,
) -> Site:
    """Write it from a registry or folders of results, replacing only what an earlier run wrote."""
    reporter, out = reporter or Reporter(), user_path(options.out)
    urls = _urls(source, options)
    with process_lock(f"site-{_outputs.folder_key(out)}"):
        earlier = _read_site(out)
        published, tagged = _published_wheels(earlier), options.build_tags
        newest = _newest(_candidates(source, earlier, reporter), reporter)
        chosen = [_with_build_tags(candidate, published, tagged) for candidate in newest]
        releases = tuple(candidate.release for candidate in chosen)
        downloads = {
            file.name: Download(file.sha256, partial(candidate.fetch, file))
            for candidate in chosen
            for file in candidate.release.artifacts
        }
        indexes = {path for release in releases for path in index_paths(release).values()}
        texts = _texts(chosen, urls, catalog or load_catalog())
        contents = {_CONTENTS: encode_json(Site(releases=releases))}
        require_no_secret(_secrets(source, chosen), contents | texts)
        held = {f"wheels/{name}": file for name, file in downloads.items() if not urls.files}
        update = Update(out, earlier.checksums, {**held, **texts})
        if options.wheel_dir:
            known = checksums_of(_artifacts(earlier))
            _outputs.update_tracked(user_path(options.wheel_dir), downloads, known, (), reporter)
        claimed = structs.replace(earlier, checksums=update.claimed)
        write_atomic(out / _CONTENTS, encode_json(claimed))
        update.apply(reporter)
        # Lock files name a wheel by its address, so a newer build does not drive it out.
        offered = {_without_build_tag(name) for name in held if name.endswith(".whl")}
        kept = {
            name: states
            for name, states in claimed.checksums.items()
            if _without_build_tag(name) in offered and (out / name).is_file()
        }
        others = (name for name in claimed.checksums if _OWN_FILE.fullmatch(name))
        checksums = kept | update.checksums
        update.remove((name for name in others if name not in checksums), reporter)
        site = Site(
            releases=releases,
            indexes=tuple(sorted(indexes)),
            files=tuple(sorted(set(checksums) - {"index.html"})),
            size=sum((out / name).stat().st_size for name in checksums),
            checksums=checksums,
        )
        write_atomic(out / _CONTENTS, encode_json(site))
    if site.size > _PAGES_LIMIT:
        reporter.note(
            f"warning: the site is {format_size(site.size)}, and GitHub Pages holds 1 GB. "
            "--wheel-base-url keeps the wheels elsewhere."
        )
    return site


def _texts(chosen: Sequence[Candidate], urls: SiteUrls, catalog: Catalog) -> dict[str, bytes]:
    """Return the pages, and the public keys that verified the releases."""
    releases, signers, texts = [candidate.release for candidate in chosen], {}, {}
    for release, _, signer, _ in chosen:
        if signer and TRUSTED_IDENTITY.fullmatch(signer):
            signers[release.id] = signer
        elif signer and (key := _public_key(user_path(signer))):
            signers[release.id] = f"publisher-{hashlib.sha256(key).hexdigest()[:8]}.pub"
            texts[f"keys/{signers[release.id]}"] = key
    pages = index_pages(releases, urls)
    pages["index.html"] = catalogue_page(releases, urls, catalog, signers)
    return texts | {name: page.encode() for name, page in pages.items()}


def _public_key(path: Path) -> bytes:
    found = PUBLIC_KEY.search(path.read_text(errors="replace")) if path.is_file() else None
    return f"{found[0]}\n".encode() if found else b""


def _secrets(source: object, chosen: Sequence[Candidate]) -> Secrets:
    if isinstance(source, Registry):
        return source.repository.connection.secrets()
    return Secrets(address for candidate in chosen for address in candidate.addresses)


def _urls(source: object, options: SiteOptions) -> SiteUrls:
    def checked(flag: str, url: str | None) -> str | None:
        if url is not None and not re.fullmatch(r"(https?://[^/@\s?#]+|file://)(/[^\s?#]*)?", url):
            raise InputError(
                "usage",
                f"{flag} must be an http(s) or file address, without a login or a query.",
                "Write it like https://example.org/rocm/.",
            )
        return url and url.rstrip("/") + "/"

    if options.wheel_dir and not options.wheel_base_url:
        raise InputError(
            "usage", "--wheel-dir needs --wheel-base-url.", "Say where that folder will be served."
        )
    has_report = (user_path(options.out) / "matrix" / "index.html").is_file()
    named = parse_address(options.registry) if options.registry else None
    repository = (options.source_url or source_url()).rstrip("/").removesuffix(".git")
    # An address for git alone, such as one over SSH, serves as an annotation but not as a link.
    is_link = options.source_url or repository.startswith(("http://", "https://"))
    return SiteUrls(
        source=checked("--source-url", repository) if is_link else None,
        site=checked("--base-url", options.base_url),
        files=checked("--wheel-base-url", options.wheel_base_url),
        report=checked("--report-url", options.report_url) or ("matrix/" if has_report else None),
        registry=str(source) if isinstance(source, Registry) else (named.typed if named else None),
    )


def _candidates(
    source: Registry | Sequence[str | Path], earlier: Site, reporter: Reporter
) -> list[Candidate]:
    if isinstance(source, Registry):
        offered = {release.tag for release in earlier.releases}
        found, origin = list(_sources.in_registry(source, offered)), str(source)
    else:
        found = [build for path in source for build in _sources.in_folder(path, reporter)]
        origin = ", ".join(map(str, source))
    if not found:
        raise InputError(
            "nothing-to-index",
            f"There is no build to offer in {origin}.",
            "Name a folder that `rocmbuild build` wrote to, or a registry that was pushed to.",
        )
    return found


def _read_site(out: Path) -> Site:
    """Return what an earlier run wrote, or else an empty site."""
    path = out / _CONTENTS
    if not os.path.lexists(path):
        for name in ("index.html", "simple"):
            if os.path.lexists(out / name):
                raise _outputs.foreign_file(out / name)
        return Site()
    try:
        content = msgspec.json.decode(path.read_bytes(), type=dict)
        site = msgspec.convert(stored.site(content, out), Site)
    except (OSError, ValueError, msgspec.DecodeError) as error:
        raise InputError(
            "foreign-folder",
            f"{path} is not a catalogue that this rocmbuild can read: {error}.",
            "Upgrade rocmbuild if a newer one wrote it; otherwise give --out an empty folder.",
        ) from error
    if not {"schema", "releases", "files"} <= content.keys():
        raise _outputs.foreign_file(path)
    return site


def _artifacts(site: Site) -> list[Artifact]:
    return [file for release in site.releases for file in release.artifacts]


def _published_wheels(site: Site) -> Checksums:
    """Return them by file name, whether the site holds them or only links to them."""
    held = {name.removeprefix("wheels/"): known for name, known in site.checksums.items()}
    return _outputs.merged(held, checksums_of(_artifacts(site)))


def _without_build_tag(name: str) -> str:
    return re.sub(r"-\d{14}(?=(-[^-]+){3}\.whl$)", "", name)


def _with_build_tags(candidate: Candidate, published: Checksums, always: bool) -> Candidate:
    """Give its build's time as a build tag to a wheel whose name is taken by other bytes."""
    release = candidate.release
    taken = set(map(_without_build_tag, published))

    def named(wheel: Artifact) -> Artifact:
        parts = wheel.name.split("-")
        is_free = wheel.name not in taken or wheel.sha256 in published.get(wheel.name, ())
        if len(parts) > 5 or (is_free and not always):
            return wheel
        name = "-".join([*parts[:2], f"{release.time:%Y%m%d%H%M%S}", *parts[2:]])
        return structs.replace(wheel, name=name)

    wheels = tuple(map(named, release.wheels))
    return candidate._replace(release=structs.replace(release, wheels=wheels))


def _newest(candidates: Iterable[Candidate], reporter: Reporter) -> list[Candidate]:
    """Return one release of each name, such that each file name has one content."""
    kept: dict[str, Candidate] = {}
    files: dict[str, str] = {}
    for candidate in sorted(candidates, key=attrgetter("release.recency"), reverse=True):
        release = candidate.release
        name, own = release.plan.name, {file.name: file.sha256 for file in release.wheels}
        if name in kept:
            continue
        if clash := [file for file in own if files.get(file, own[file]) != own[file]]:
            reporter.note(f"Left out: {name}, since a newer build has another {clash[0]}.")
            continue
        # Builds for several frameworks each compile a library, and the bytes can differ.
        libraries = tuple(
            structs.replace(file, name=f"{file.sha256[:12]}-{file.name}")
            for file in release.libraries
        )
        kept[name] = candidate._replace(release=structs.replace(release, libraries=libraries))
        files |= own
    return [kept[name] for name in sorted(kept)]
