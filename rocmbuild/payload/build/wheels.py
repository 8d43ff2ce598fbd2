"""Write a wheel, with the RECORD of what went into it."""

import base64
import csv
import hashlib
import io
import re
import zipfile
from pathlib import Path
from typing import IO, Iterable, NamedTuple

from .report import stop


class Member(NamedTuple):
    """A file of a wheel. ``attributes`` are those of a ZIP entry. ``size`` tells whether it needs
    ZIP64."""

    path: str
    content: IO[bytes]
    attributes: int = 0o100644 << 16
    size: int = 0


def members(wheel: Path) -> Iterable[Member]:
    with zipfile.ZipFile(wheel) as archive:
        for entry in archive.infolist():
            if not entry.filename.endswith("/"):
                with archive.open(entry) as content:
                    yield Member(entry.filename, content, entry.external_attr, entry.file_size)


def write_wheel(path: Path, contents: Iterable[Member]) -> None:
    record = io.StringIO()
    rows = csv.writer(record, lineterminator="\n")
    record_entry = None
    with zipfile.ZipFile(path, "w") as archive:
        for member in contents:
            entry = zipfile.ZipInfo(member.path)
            entry.external_attr = member.attributes
            entry.compress_type = zipfile.ZIP_DEFLATED
            entry.file_size = member.size
            if re.fullmatch(r"[^/]+\.dist-info/RECORD", member.path):
                record_entry = entry
                continue
            with archive.open(entry, "w") as writer:
                checksum = _copy(member.content, writer)
            rows.writerow([member.path, "sha256=" + checksum, entry.file_size])
        if record_entry is None:
            stop("no-wheel", f"{path.name} has no RECORD, so it is not a wheel.")
        rows.writerow([record_entry.filename, "", ""])
        archive.writestr(record_entry, record.getvalue())


def _copy(reader: IO[bytes], writer: IO[bytes]) -> str:
    """Return the checksum as RECORD spells it."""
    digest = hashlib.sha256()
    for block in iter(lambda: reader.read(1 << 20), b""):
        writer.write(block)
        digest.update(block)
    return base64.urlsafe_b64encode(digest.digest()).rstrip(b"=").decode()
