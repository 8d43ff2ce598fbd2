"""Search what a command made for the secrets that it was given."""

import io
import os
import sys
import zipfile
from collections.abc import Collection, Iterable, Iterator
from pathlib import Path
from typing import IO

from rocmbuild import _engine
from rocmbuild._reporter import Reporter
from rocmbuild._secrets import Secrets
from rocmbuild.errors import FailedError

if sys.version_info >= (3, 14):
    import tarfile
else:
    from backports.zstd import tarfile

_BLOCK = 1 << 20
_SHOWN = 8


def require_no_secret(
    secrets: Secrets,
    reporter: Reporter,
    image_id: str | None = None,
    files: Iterable[Path] = (),
    named: Iterable[tuple[str, bytes | Path]] = (),
) -> None:
    """Raise ``secret-leaked`` if a secret is in the image, in any of the files and folders, or in
    the ``named`` contents, which are not unpacked."""
    if not (patterns := secrets.search_patterns()):
        return
    reporter.step("Search for passwords")
    places = [place for path in files for place in in_artifact(path, patterns)]
    for name, content in named:
        with io.BytesIO(content) if isinstance(content, bytes) else content.open("rb") as file:
            places += [name] if holds(file, patterns) else []
    if image_id:
        with _engine.save(image_id) as saved:
            places += in_saved_image(saved, patterns)
    if places:
        listed = "".join(f"\n  {place}" for place in list(dict.fromkeys(places))[:_SHOWN])
        raise FailedError(
            "secret-leaked",
            secrets.redact(f"A password or token that rocmbuild was given has ended up in:{listed}")
            + "\nNothing has been tagged or exported.",
            "Take it out of there; a login that a download needs belongs in --mirror. Layers that "
            "hold it stay in Docker's build cache until `rocmbuild cache --clear`.",
        )


def in_artifact(path: Path, patterns: Collection[bytes]) -> Iterator[str]:
    """Yield the places in a wheel, an archive, a plain file or a folder that hold a pattern."""
    if path.is_dir():
        for inner in sorted(filter(Path.is_file, path.rglob("*"))):
            yield from in_artifact(inner, patterns)
    elif path.suffix == ".whl" and zipfile.is_zipfile(path):
        with zipfile.ZipFile(path) as wheel:
            for member in wheel.infolist():
                with wheel.open(member) as file:
                    if holds(file, patterns):
                        yield f"{path.name}: {member.filename}"
    elif path.name.endswith(".tar.gz") and tarfile.is_tarfile(path):
        with path.open("rb") as file:
            yield from (f"{path.name}: {name}" for name in _in_tar(file, patterns))
    else:
        with path.open("rb") as file:
            if holds(file, patterns):
                yield path.name


def in_saved_image(saved: IO[bytes], patterns: Collection[bytes]) -> Iterator[str]:
    """Yield the places in every layer, since a file that a later one deletes is still pushed."""
    with tarfile.open(fileobj=saved, mode="r|", bufsize=_BLOCK) as archive:
        for member in filter(tarfile.TarInfo.isfile, archive):
            file = archive.extractfile(member)
            assert isinstance(file, io.BufferedReader)
            head = file.peek(512)[:512]
            # Layers are tar files, packed or not. All else is text: JSON, or a version.
            if b"\0" in head or (not head.isascii() and not head.startswith((b"{", b"["))):
                yield from (f"/{name.lstrip('/')}" for name in _in_tar(file, patterns))
            elif holds(file, patterns):
                yield "the image's settings, labels or history"


def _in_tar(stream: IO[bytes], patterns: Collection[bytes]) -> Iterator[str]:
    with tarfile.open(fileobj=stream, mode="r|*") as archive:
        for member in archive:
            header = os.fsencode(f"{member.name} {member.linkname} {member.pax_headers}")
            file = archive.extractfile(member) if member.isfile() else None
            if any(pattern in header for pattern in patterns) or (file and holds(file, patterns)):
                yield member.name


def holds(file: IO[bytes], patterns: Collection[bytes]) -> bool:
    overlap, tail = max(map(len, patterns)), b""
    while block := file.read(_BLOCK):
        window = tail + block
        if any(pattern in window for pattern in patterns):
            return True
        tail = window[-overlap:]
    return False
