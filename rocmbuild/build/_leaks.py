"""Searches what a build made for the secrets that it was given."""

import io
import os
import sys
import zipfile
from collections.abc import Collection, Iterable, Iterator
from pathlib import Path
from typing import IO

from msgspec import structs

from rocmbuild import _engine
from rocmbuild.build._job import Job
from rocmbuild.errors import FailedError
from rocmbuild.records import Lock, save_lock, utc_now

if sys.version_info >= (3, 14):
    import tarfile
else:
    from backports.zstd import tarfile

_BLOCK = 1 << 20
_SHOWN = 8


def require_no_secret(
    job: Job, lock: Lock, image: _engine.Image | None, artifacts: Iterable[Path]
) -> None:
    if not (traces := job.secrets.search_patterns()):
        return
    job.reporter.step("Search for the build's passwords")
    places = [place for path in artifacts for place in in_artifact(path, traces)]
    if image:
        with _engine.save(image.id) as saved:
            places += in_saved_image(saved, traces)
    if not places:
        return
    # Mirrors and proxies are in no cache key: a build without them would get the same layers,
    # and not know what to look for.
    save_lock(job.plan, structs.replace(lock, refreshed=utc_now()), job.options.rehearsal)
    listed = "".join(f"\n  {place}" for place in list(dict.fromkeys(places))[:_SHOWN])
    raise FailedError(
        "secret-leaked",
        f"A password or token that the build was given has ended up in:{listed}\n"
        "The image has not been tagged, and nothing has been exported.",
        "Fix the step that writes it; the next attempt takes none of these layers. They stay in "
        "Docker's build cache, for other builds too, until `rocmbuild cache --clear`.",
    )


def in_artifact(path: Path, traces: Collection[bytes]) -> Iterator[str]:
    if path.suffix == ".whl":
        with zipfile.ZipFile(path) as wheel:
            for member in wheel.infolist():
                with wheel.open(member) as file:
                    if _holds(file, traces):
                        yield f"{path.name}: {member.filename}"
    else:
        with path.open("rb") as file:
            yield from (f"{path.name}: {name}" for name in _in_tar(file, traces))


def in_saved_image(saved: IO[bytes], traces: Collection[bytes]) -> Iterator[str]:
    """Every layer, since a file that a later one deletes is still pushed."""
    with tarfile.open(fileobj=saved, mode="r|", bufsize=_BLOCK) as archive:
        for member in filter(tarfile.TarInfo.isfile, archive):
            file = archive.extractfile(member)
            assert isinstance(file, io.BufferedReader)
            head = file.peek(512)[:512]
            # Layers are tar files, packed or not. All else is text: JSON, or a version.
            if b"\0" in head or (not head.isascii() and not head.startswith((b"{", b"["))):
                yield from (f"/{name.lstrip('/')}" for name in _in_tar(file, traces))
            elif _holds(file, traces):
                yield "the image's settings, labels or history"


def _in_tar(stream: IO[bytes], traces: Collection[bytes]) -> Iterator[str]:
    with tarfile.open(fileobj=stream, mode="r|*") as archive:
        for member in archive:
            header = os.fsencode(f"{member.name} {member.linkname} {member.pax_headers}")
            file = archive.extractfile(member) if member.isfile() else None
            if any(trace in header for trace in traces) or (file and _holds(file, traces)):
                yield member.name


def _holds(file: IO[bytes], traces: Collection[bytes]) -> bool:
    overlap, tail = max(map(len, traces)), b""
    while block := file.read(_BLOCK):
        window = tail + block
        if any(trace in window for trace in traces):
            return True
        tail = window[-overlap:]
    return False
