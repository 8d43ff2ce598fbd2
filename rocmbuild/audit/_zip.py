"""Read wheels and other zip archives. Two threads inflate, and every checksum is tested."""

import os
import stat
import struct
import zipfile
from concurrent.futures import ThreadPoolExecutor
from contextlib import nullcontext
from pathlib import Path
from threading import Event

from isal import isal_zlib

from rocmbuild.audit._compression import expand
from rocmbuild.audit._content import Content, read_content
from rocmbuild.audit._limits import NAME_BYTES, Budget, DamageError, LimitError, naming
from rocmbuild.audit._stream import CHUNK, Chunks, Cursor
from rocmbuild.audit._tree import Link, Tree, rooted

MAGICS = (b"PK\x03\x04", b"PK\x05\x06")
_METHODS = {0: None, 8: "deflate", 12: "bzip2", 93: "zstd"}
_HEAD_BYTES = 8 << 20


def read_zip(path: Path) -> Tree:
    with path.open("rb") as file:
        try:
            with zipfile.ZipFile(file) as archive:
                members = [info for info in archive.infolist() if not info.filename.endswith("/")]
        except (zipfile.BadZipFile, ValueError, NotImplementedError, OSError) as error:
            raise DamageError(f"its zip directory cannot be read ({error})") from None
        size = path.stat().st_size
        budget = Budget(size)
        for member in members:
            budget.admit(member.filename, member.file_size)
            if not 0 <= member.header_offset <= size - 30 - member.compress_size:
                raise DamageError(f"{member.filename} lies outside it")
        if sum(member.compress_size for member in members) > size:
            raise DamageError("its members overlap")
        contents = _Reader(path, file.fileno()).read_all(members)
    return Tree("wheel", {rooted(member.filename): contents[member] for member in members})


class _Reader:
    def __init__(self, path: Path, descriptor: int) -> None:
        self._path, self._descriptor = path, descriptor
        self._stop = Event()

    def read_all(self, members: list[zipfile.ZipInfo]) -> dict[zipfile.ZipInfo, Content | Link]:
        largest_first = sorted(members, key=lambda member: -member.file_size)
        with ThreadPoolExecutor(2) as pool:
            try:
                return dict(zip(largest_first, pool.map(self._read, largest_first), strict=True))
            finally:
                self._stop.set()

    def _read(self, member: zipfile.ZipInfo) -> Content | Link:
        with naming(f"{member.filename} in {self._path}"):
            cursor = Cursor(self._chunks(member))
            if stat.S_ISLNK(member.external_attr >> 16) and member.file_size <= NAME_BYTES:
                return Link(cursor.take(member.file_size).decode(errors="backslashreplace"))
            content = read_content(
                rooted(member.filename),
                member.file_size,
                cursor,
                lambda: nullcontext(Cursor(self._chunks(member))),
                _HEAD_BYTES,
            )
            cursor.drain()
            return content

    def _chunks(self, member: zipfile.ZipInfo) -> Chunks:
        if member.flag_bits & 1 or member.compress_type not in _METHODS:
            raise LimitError("it is encrypted, or packed by a method that wheels do not use")
        chunks, method = self._stored(member), _METHODS[member.compress_type]
        left, checksum = member.file_size, 0
        for chunk in expand(Cursor(chunks), method) if method else chunks:
            left -= len(chunk)
            if left < 0 or self._stop.is_set():
                break
            checksum = isal_zlib.crc32(chunk, checksum)
            yield chunk
        if left or checksum != member.CRC:
            raise DamageError("it does not match its size and checksum")

    def _stored(self, member: zipfile.ZipInfo) -> Chunks:
        header = os.pread(self._descriptor, 30, member.header_offset)
        if len(header) < 30 or not header.startswith(MAGICS[0]):
            raise DamageError("its zip header is missing")
        start = member.header_offset + 30 + sum(struct.unpack_from("<HH", header, 26))
        end = start + member.compress_size
        for offset in range(start, end, CHUNK):
            yield os.pread(self._descriptor, min(CHUNK, end - offset), offset)
