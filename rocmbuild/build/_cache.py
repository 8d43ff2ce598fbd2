"""Measure the disk that rocmbuild uses, and free it without touching anything else."""

import re
from collections import defaultdict
from pathlib import Path

import msgspec

from rocmbuild import _engine
from rocmbuild._files import remove_path
from rocmbuild._paths import cache_dir
from rocmbuild.build import _scratch
from rocmbuild.records import local_records

# BuildKit's records carry no labels, only the command that made them.
_OUR_COMMAND = re.compile(
    r"from exec /bin/sh -c (?:step \S.*? -- +\S|.*list-packages /(?:opt/rocmbuild/)?facts "
    r"|mkdir -p /facts && /opt/venv/|mkdir -p /logs \"/cache/logs/"
    r"|bash /given/compiler-cache\.sh |: rocmbuild-layer;)|/mnt/bin/true rocmbuild-layer$"
    # Newer engines also name the COPY lines of the stages that start from scratch.
    r"|\] COPY --from=collect /logs/ /$|^\[artifacts \S+ COPY --from=prepared / /facts/$"
    r"|^\[export-\S+ \S+ COPY --from=(?:wheels|library-\S+) "
    r"|^\[rocm-runtime \S+ COPY --from=rocm-fitted |^\[prepared \S+ COPY --from=source-\S+ /facts/"
)
_COPY = re.compile(r"fileop target|\[[^\]]*\] (?:COPY|WORKDIR) ")
_FIRST_STEP = "step 'Install the base tools'"


class Usage(msgspec.Struct, frozen=True, kw_only=True):
    """Holds sizes in bytes. Images share layers, so their sizes add up to more than they take."""

    schema: int = 1
    layers: int
    compiler_and_downloads: int
    files: int
    images: dict[str, int]


def _ours(entries: list[_engine.CacheEntry]) -> list[_engine.CacheEntry]:
    """Return the records of our commands, and the nameless ones of the COPY lines next to them."""
    by_id = {entry.id: entry for entry in entries}
    children = defaultdict(list)
    for entry in entries:
        children[entry.parent].append(entry)
    found = {entry.id: entry for entry in entries if _OUR_COMMAND.search(entry.description)}
    waiting = list(found.values())
    while waiting:
        entry = waiting.pop()
        # What was built on top of one of our images is someone else's.
        neighbours = [] if entry.in_image else list(children[entry.id])
        neighbours += filter(None, [by_id.get(entry.parent)])
        for other in neighbours:
            if other.id not in found and _COPY.match(other.description):
                found[other.id] = other
                # Below the first step's own COPY lies the base image.
                if _FIRST_STEP not in entry.description:
                    waiting.append(other)
    return list(found.values())


def _images() -> dict[str, int]:
    return _engine.image_sizes("rocmbuild/*")


def _is_alias(name: str) -> bool:
    return name.startswith(("rocmbuild/base:locked-", "rocmbuild/empty:"))


def _kept_paths() -> list[Path]:
    """Return what rocmbuild keeps in the cache folder, where a user may have files too."""
    names = {
        cache_dir() / "audits": "[0-9a-f]{64}",
        cache_dir() / "registries": "[0-9a-f]{16}",
        cache_dir() / "emulator": "[0-9a-f]{16}|rocmbuild-compiler",
        cache_dir() / "emulator" / "packages": r".+-.+-.+\.conda",
        # Where 0.2.0 installed py-rattler.
        cache_dir() / "rattler": r"cpython-\d+(\.partial)?",
    }
    return [
        path
        for folder, pattern in names.items()
        for path in folder.glob("*")
        if re.fullmatch(pattern, path.name)
    ]


def cache_usage() -> Usage:
    places = [*_kept_paths(), *_scratch.run_folders(_engine.info())]
    entries = _ours(_engine.cache_entries())
    files = (path for place in places for path in (place, *place.rglob("*")) if path.is_file())
    return Usage(
        layers=sum(entry.size for entry in entries if not entry.is_mount and not entry.in_image),
        compiler_and_downloads=sum(entry.size for entry in entries if entry.is_mount),
        files=sum(path.stat().st_size for path in files),
        images={name: size for name, size in _images().items() if not _is_alias(name)},
    )


def clear_cache(images: bool) -> None:
    """Free the caches, but not results or whatever a running build holds."""
    building = _clear_files(_engine.info())
    names = _images()
    # A scratch image that is left is that of a run with another cache folder.
    building |= any(name.startswith(f"{_scratch.IMAGES}:") for name in names)
    records = list(local_records())
    # Labels prove nothing: an image that a user builds on one of ours inherits them.
    built = {(record.image, record.image_id) for record in records if images}
    for name in names:
        image = _engine.inspect_image(name)
        if (_is_alias(name) and not building) or (image and (name, image.id) in built):
            _engine.untag(name)
    # An image that a later build took the name from is known as ours by its record.
    recorded = {record.image_id for record in records}
    for nameless in _engine.untagged_images():
        if nameless in recorded:
            _engine.untag(nameless)
    ids = [entry.id for entry in _ours(_engine.cache_entries())]
    # A record goes only after its children, so go round until no more do.
    while ids:
        _engine.prune_cache(ids)
        left = {entry.id for entry in _engine.cache_entries()}
        ids = [id for id in ids if id in left] if not left.issuperset(ids) else []


def _clear_files(engine: _engine.EngineInfo) -> bool:
    """Return whether a build is running, in which case the tools stay."""
    _scratch.remove_leftovers(engine)
    building = bool(_scratch.run_folders(engine))
    for path in [] if building else _kept_paths():
        remove_path(path)
    return building
