"""Parse Tensile's index files, which tell rocBLAS which kernel to load for a problem."""

import re
from dataclasses import dataclass

import msgspec

from rocmbuild.audit._limits import TEXT_BYTES, DamageError
from rocmbuild.audit._stream import Cursor

IS_INDEX = re.compile(r"/TensileLibrary[^/]*\.(dat|yaml)(\.zlib)?$")
# A MessagePack string of 32 to 255 bytes.
_PART = re.compile(rb"\xd9(.)(?=TensileLibrary_)", re.DOTALL)


@dataclass(frozen=True)
class Index:
    parts: frozenset[str] = frozenset()
    """The further indexes that a lazy one loads on demand, without their suffix."""


def read_index(path: str, size: int, cursor: Cursor) -> Index:
    if size == 0:
        raise DamageError("it is empty")
    if "_lazy_" not in path or not path.endswith(".dat") or size > TEXT_BYTES:
        return Index()
    data = cursor.take(size)
    if not 0x80 < data[0] <= 0x8F:
        return Index()
    try:
        msgspec.msgpack.decode(data, type=msgspec.Raw)
    except (msgspec.DecodeError, RecursionError) as error:
        raise DamageError(f"it is not a complete Tensile index ({error})") from None
    names = (data[found.end() : found.end() + found[1][0]] for found in _PART.finditer(data))
    return Index(frozenset(name.decode(errors="replace") for name in names))
