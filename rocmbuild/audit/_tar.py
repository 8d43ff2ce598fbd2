"""Read tar streams, and the ar archive around a Debian package's.

The standard reader takes a stream that was cut between members for a whole one, and reads
extended headers of any size, so only its parser of single headers is used.
"""

import re
import tarfile
from collections.abc import Iterator

from rocmbuild.audit._limits import Budget, DamageError, LimitError
from rocmbuild.audit._stream import CHUNK, Chunks, Cursor

DEB_MAGIC = b"!<arch>\ndebian-binary"
_BLOCK = 512
_EXTENSION_BYTES = 1 << 20
_SPARSE_SIZE = "GNU.sparse.realsize"
_SPARSE_PIECES = 100_000
_LONG_NAMES = {tarfile.GNUTYPE_LONGNAME: "path", tarfile.GNUTYPE_LONGLINK: "linkpath"}
_PAX = (tarfile.XHDTYPE, tarfile.XGLTYPE, tarfile.SOLARIS_XHDTYPE)
_PAX_RECORD = re.compile(rb"(\d{1,7}) ([^=]{1,200})=")


def is_tar(head: bytes) -> bool:
    try:
        _header(head[:_BLOCK])
    except DamageError:
        return False
    return True


def members(cursor: Cursor, budget: Budget) -> Iterator[tarfile.TarInfo]:
    """Yield each member, with the cursor at its data."""
    extended: dict[str, str] = {}
    while any(block := cursor.take(_BLOCK)):
        member = _header(block)
        is_extension = member.type in _LONG_NAMES or member.type in _PAX
        if not is_extension:
            _extend(member, extended)
            extended = {}
        end = cursor.position + -(-member.size // _BLOCK) * _BLOCK
        if member.pax_headers.get(_SPARSE_SIZE):
            member.size = _number(member.pax_headers[_SPARSE_SIZE])
        budget.admit(member.name, member.size)
        if not is_extension:
            yield member
        elif member.size > _EXTENSION_BYTES:
            raise LimitError(f"a tar header in it has {member.size:,} bytes")
        elif member.type in _LONG_NAMES:
            extended[_LONG_NAMES[member.type]] = _text(cursor.take(member.size).rstrip(b"\0"))
        elif member.type != tarfile.XGLTYPE:
            extended |= _pax_records(cursor.take(member.size))
        if cursor.position > end:
            raise DamageError(f"{member.name} runs into the next member")
        cursor.skip_to(end)
    limit = cursor.position + 64 * _EXTENSION_BYTES
    while padding := cursor.read():
        if padding.count(0) != len(padding) or cursor.position > limit:
            raise DamageError("data follows the end of its tar archive")


def _header(block: bytes) -> tarfile.TarInfo:
    try:
        member = tarfile.TarInfo.frombuf(block, "utf-8", "surrogateescape")
    except tarfile.HeaderError as error:
        raise DamageError(f"a tar header is invalid ({error})") from None
    if member.size < 0:
        raise DamageError("a tar header gives a negative size")
    return member


def _extend(member: tarfile.TarInfo, extended: dict[str, str]) -> None:
    member.pax_headers = extended
    member.name = extended.get("GNU.sparse.name", extended.get("path", member.name))
    member.linkname = extended.get("linkpath", member.linkname)
    if "size" in extended:
        member.size = _number(extended["size"])
    if member.type == tarfile.GNUTYPE_SPARSE or "GNU.sparse.size" in extended:
        raise LimitError(f"{member.name} is stored in an old sparse format")
    if member.isdir() or member.issym() or member.islnk():
        member.size = 0


def _number(text: str) -> int:
    if not re.fullmatch(r"[0-9]{1,20}", text):
        raise DamageError("a tar header gives no valid size")
    return int(text)


def data_of(member: tarfile.TarInfo, cursor: Cursor) -> Cursor:
    """Return the content of the member at the cursor."""
    if member.pax_headers.get(_SPARSE_SIZE):
        return Cursor(_with_holes(cursor, member.size))
    return Cursor(cursor.chunks(member.size))


def _with_holes(cursor: Cursor, size: int) -> Chunks:
    """Expand a sparse file as bsdtar, which packs Arch's packages, stores it."""

    def number() -> int:
        line = cursor.peek(22).partition(b"\n")[0]
        return _number(_text(cursor.take(len(line) + 1)[:-1]))

    start, count = cursor.position, number()
    if count > _SPARSE_PIECES:
        raise LimitError(f"it is stored in {count:,} pieces")
    pieces = [(number(), number()) for _ in range(count)]
    cursor.skip_to(cursor.position + (start - cursor.position) % _BLOCK)
    position = 0
    for offset, length in (*pieces, (size, 0)):
        if not position <= offset <= size - length:
            raise DamageError("its list of holes is out of order")
        yield from (bytes(min(CHUNK, offset - at)) for at in range(position, offset, CHUNK))
        yield from cursor.chunks(length)
        position = offset + length


def _pax_records(data: bytes) -> dict[str, str]:
    records, at = {}, 0
    while at < len(data) and data[at]:
        found = _PAX_RECORD.match(data, at)
        if found is None or (end := at + int(found[1])) <= found.end():
            raise DamageError("an extended tar header is invalid")
        records[_text(found[2])] = _text(data[found.end() : end - 1])
        at = end
    return records


def _text(data: bytes) -> str:
    return data.decode(errors="surrogateescape")


def deb_data(cursor: Cursor) -> Cursor:
    """Return the member of a Debian package that holds its files."""
    cursor.take(8)
    for _ in range(16):
        header = cursor.take(60)
        if not header.endswith(b"`\n") or not header[48:58].strip().isdigit():
            raise DamageError("a header of its ar archive is invalid")
        size = int(header[48:58])
        if header.startswith(b"data.tar"):
            return Cursor(cursor.chunks(size))
        cursor.skip_to(cursor.position + size + size % 2)
    raise DamageError("it has no data.tar")
