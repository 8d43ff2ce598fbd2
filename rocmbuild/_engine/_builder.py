"""Run BuildKit's builds, and inspect its builders and their cache."""

import ctypes
import json
import os
import re
import signal
import subprocess
import sys
from collections.abc import Generator, Mapping, Sequence
from dataclasses import dataclass, field
from pathlib import Path

from rocmbuild._engine._client import ANSWER_SECONDS, attempt, call, flags, start
from rocmbuild._text import parse_size
from rocmbuild.errors import DockerError, InputError

_PR_SET_PDEATHSIG = 1
_STOP_SECONDS = 10
_IDS_PER_PRUNE = 40


@dataclass(frozen=True, kw_only=True)
class Build:
    """Describes a build. ``context``, ``output`` and each of ``secrets`` are names in ``folder``:
    Docker reads these values as CSV, so they cannot be any path. An argument of None comes from the
    environment."""

    folder: Path
    context: str
    dockerfile: str | None = None
    target: str | None = None
    arguments: Mapping[str, str | None] = field(default_factory=dict)
    secrets: Sequence[str] = ()
    output: str | None = None
    tag: str | None = None
    network: str | None = None
    builder: str | None = None
    cache_from: Sequence[str] = ()
    cache_to: Sequence[str] = ()


def _build_arguments(build: Build) -> list[str]:
    options = {
        "builder": build.builder,
        "progress": "plain",
        "file": build.dockerfile and f"{build.context}/{build.dockerfile}",
        "target": build.target,
        "build-arg": [
            name if value is None else f"{name}={value}" for name, value in build.arguments.items()
        ],
        "secret": [f"id={name},src={name}" for name in build.secrets],
        "network": build.network,
        "cache-from": list(filter(None, build.cache_from)),
        "cache-to": list(filter(None, build.cache_to)),
        "output": build.output and f"type=local,dest={build.output}",
        "tag": build.tag,
        "load": bool(build.builder and build.tag),
    }
    return [*(["buildx"] if build.builder else []), "build", *flags(options), build.context]


def run_build(build: Build) -> Generator[str, None, None]:
    """Yield the lines of BuildKit's plain progress, and then raise ``DockerError`` if it failed."""
    with start(
        _build_arguments(build),
        cwd=build.folder,
        stdin=subprocess.DEVNULL,
        stdout=subprocess.PIPE,
        stderr=subprocess.STDOUT,
        start_new_session=True,
        preexec_fn=_die_with_parent if sys.platform == "linux" else None,
    ) as client:
        assert client.stdout is not None
        try:
            for line in client.stdout:
                yield line.decode(errors="replace").rstrip()
            client.wait()
        finally:
            _stop(client)
    if client.returncode:
        raise DockerError("docker-failed", "`docker build` failed.", "Its output says why.")


def _die_with_parent() -> None:
    """Have the kernel stop the client, since no clean-up runs after `kill -9`."""
    ctypes.CDLL(None).prctl(_PR_SET_PDEATHSIG, signal.SIGTERM)


def _stop(client: subprocess.Popen[bytes]) -> None:
    """Stop the client and its plug-in, which makes BuildKit cancel the build."""
    if client.poll() is None:
        os.killpg(client.pid, signal.SIGINT)
        try:
            client.wait(_STOP_SECONDS)
        except subprocess.TimeoutExpired:
            os.killpg(client.pid, signal.SIGKILL)


@dataclass(frozen=True)
class GcRule:
    """A rule of BuildKit's garbage collection, in bytes; 0 where it sets none."""

    reserved: int = 0
    most: int = 0
    least_free: int = 0


@dataclass(frozen=True)
class Builder:
    """Describes a builder. ``driver`` is ``docker`` for an engine's own BuildKit, which alone sees
    its images. ``rules`` are those that evict even recent caches; engines before 23 report none."""

    driver: str = "docker"
    rules: tuple[GcRule, ...] = ()


def inspect_builder(name: str | None) -> Builder:
    """Return the builder of that name, or else the engine's own."""
    result = attempt("buildx", "inspect", name or "default", timeout=ANSWER_SECONDS)
    if builder := parse_builder(result.stdout):
        return builder
    if name is None:
        return Builder()
    raise InputError(
        "unknown-builder",
        f"The builder {name} cannot be used: {result.stderr.strip()}",
        "`docker buildx ls` lists the builders.",
    )


def parse_builder(inspected: str) -> Builder | None:
    def size(rule: str, label: str) -> int:
        found = re.search(rf"(?:{label}): +(\S+)", rule)
        return parse_size(found[1]) if found else 0

    if not (driver := re.search(r"^Driver: +(\S+)", inspected, re.MULTILINE)):
        return None
    rules = (
        GcRule(
            reserved=size(rule, "Reserved Space|Keep Bytes"),
            most=size(rule, "Max Used Space"),
            least_free=size(rule, "Min Free Space"),
        )
        for rule in inspected.split("GC Policy rule#")[1:]
        if "Keep Duration" not in rule
    )
    return Builder(driver[1], tuple(rule for rule in rules if rule != GcRule()))


@dataclass(frozen=True)
class CacheEntry:
    id: str
    parent: str
    description: str
    size: int
    is_mount: bool
    in_image: bool


def cache_entries() -> list[CacheEntry]:
    listed = json.loads(call("system", "df", "-v", "--format={{json .BuildCache}}")) or []
    return [
        CacheEntry(
            id=entry["ID"].rstrip("*"),
            parent=entry.get("Parent", ""),
            description=entry["Description"],
            size=parse_size(entry["Size"]),
            is_mount=entry["CacheType"] == "exec.cachemount",
            in_image=entry["Shared"] == "true",
        )
        for entry in listed
    ]


def prune_cache(ids: Sequence[str]) -> None:
    """Remove those entries, but for any that has children or is in use."""
    for first in range(0, len(ids), _IDS_PER_PRUNE):
        pattern = "|".join(ids[first : first + _IDS_PER_PRUNE])
        call("builder", "prune", "--force", "--all", f"--filter=id={pattern}")
