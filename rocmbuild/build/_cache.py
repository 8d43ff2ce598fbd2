"""The disk that rocmbuild uses, and how to free it without touching anything else."""

import json
import re
import shutil
from collections import defaultdict
from dataclasses import dataclass
from pathlib import Path

import filelock
import msgspec

from rocmbuild import _engine, _labels
from rocmbuild._paths import cache_dir
from rocmbuild._text import size_from_words
from rocmbuild.records._store import exclusive, record_of_image

# BuildKit's records carry no labels, only the command that made them.
_OUR_COMMAND = re.compile(
    r"from exec /bin/sh -c (?:step \S.*? -- +\S|.*list-packages /(?:opt/rocmbuild/)?facts "
    r"|mkdir -p /facts && /opt/venv/|mkdir -p /logs \"/cache/logs/)"
    # Newer engines also name the COPY lines of the stages that start from scratch.
    r"|\] COPY --from=collect /logs/ /$|^\[artifacts \S+ COPY --from=prepared / /facts/$"
    r"|^\[export-\S+ \S+ COPY --from=(?:wheels|library-\S+) "
    r"|^\[rocm-runtime \S+ COPY --from=rocm-fitted |^\[prepared \S+ COPY --from=source-\S+ /facts/"
)
_COPY = re.compile(r"fileop target|\[[^\]]*\] (?:COPY|WORKDIR) ")
_FIRST_STEP = "step 'Install the base tools'"
_IDS_PER_PRUNE = 40


class Usage(msgspec.Struct, frozen=True, kw_only=True):
    """Bytes. Images share layers, so their sizes add up to more than they take."""

    schema: int = 1
    layers: int
    compiler_and_downloads: int
    files: int
    images: dict[str, int]


@dataclass(frozen=True)
class _Entry:
    id: str
    parent: str
    description: str
    size: int
    is_mount: bool
    in_image: bool


def _entries() -> list[_Entry]:
    listed = json.loads(_engine.call("system", "df", "-v", "--format={{json .BuildCache}}")) or []
    return [
        _Entry(
            id=entry["ID"].rstrip("*"),
            parent=entry.get("Parent", ""),
            description=entry["Description"],
            size=size_from_words(entry["Size"]),
            is_mount=entry["CacheType"] == "exec.cachemount",
            in_image=entry["Shared"] == "true",
        )
        for entry in listed
    ]


def _ours(entries: list[_Entry]) -> list[_Entry]:
    """The records of our commands, and the nameless ones of the COPY lines next to them."""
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
    """Not an image that a user built on ours, though it inherits the labels.

    The sizes are the list's: on containerd's store, `inspect` counts only the compressed layers.
    """
    listed = _engine.call("images", "rocmbuild/*", "--format={{.Repository}}:{{.Tag}} {{.Size}}")
    rows = (line.partition(" ") for line in listed.splitlines())
    return {name: size_from_words(size) for name, _, size in rows if not name.endswith(":<none>")}


def _is_working_name(name: str) -> bool:
    return name.startswith(("rocmbuild/scratch:", "rocmbuild/base:locked-"))


def _own_folders() -> list[Path]:
    return [cache_dir() / "audits", *sorted((cache_dir() / "scratch").glob("*"))]


def usage() -> Usage:
    entries = _ours(_entries())
    files = (path for folder in _own_folders() for path in folder.rglob("*") if path.is_file())
    return Usage(
        layers=sum(entry.size for entry in entries if not entry.is_mount and not entry.in_image),
        compiler_and_downloads=sum(entry.size for entry in entries if entry.is_mount),
        files=sum(path.stat().st_size for path in files),
        images={name: size for name, size in _images().items() if not _is_working_name(name)},
    )


def clear(images: bool) -> None:
    """Wheels, records and whatever a running build holds are left alone."""
    building = False
    for folder in _own_folders():
        try:
            with exclusive(folder.name).acquire(timeout=0):
                shutil.rmtree(folder, ignore_errors=True)
        except filelock.Timeout:
            building = True
    for name in _images():
        image = _engine.inspect_image(name)
        made_here = image is not None and _labels.DIGEST in image.labels
        if (images and made_here) or (_is_working_name(name) and not building):
            _engine.untag(name)
    # An image that a later build took the name from is known as ours by its record.
    for nameless in _engine.call(
        "images", "--quiet", "--no-trunc", "--filter=dangling=true"
    ).split():
        if record_of_image(nameless):
            _engine.untag(nameless)
    ids = [entry.id for entry in _ours(_entries())]
    # A record goes only after its children, so go round until no more do.
    while ids:
        for start in range(0, len(ids), _IDS_PER_PRUNE):
            pattern = "|".join(ids[start : start + _IDS_PER_PRUNE])
            _engine.call("builder", "prune", "--force", "--all", f"--filter=id={pattern}")
        left = {entry.id for entry in _entries()}
        ids = [one for one in ids if one in left] if not left.issuperset(ids) else []


def collection_limit(builder: str | None, local: bool) -> int | None:
    """The size beyond which BuildKit's garbage collection evicts even recent caches."""
    inspected = _engine.attempt("buildx", "inspect", builder or "default", timeout=30).stdout
    settings = Path("/etc/docker/daemon.json")
    try:
        return parse_collection_limit(
            inspected, settings.read_text() if local and not builder else ""
        )
    except OSError:
        return parse_collection_limit(inspected, "")


def parse_collection_limit(inspected: str, daemon_settings: str) -> int | None:
    limits = []
    for rule in inspected.split("GC Policy rule#")[1:]:
        sizes = re.findall(r"(?:Keep Bytes|Max Used Space|Reserved Space): +(\S+)", rule)
        if sizes and "Keep Duration" not in rule:
            limits.append(max(map(size_from_words, sizes)))
    if limits:
        return min(limits)
    # Engines before 23 do not report their policy, and collect only if told to.
    try:
        collection = json.loads(daemon_settings)["builder"]["gc"]
        return size_from_words(collection["defaultKeepStorage"]) if collection["enabled"] else None
    except (ValueError, KeyError, TypeError):
        return None
