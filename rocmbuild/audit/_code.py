"""Parse GPU code objects, and the plain and compressed bundles that hold them."""

import hashlib
import re
import struct
from dataclasses import dataclass, replace
from functools import lru_cache
from typing import Literal

from rocmbuild.audit import _limits
from rocmbuild.audit._compression import expand, method_of
from rocmbuild.audit._limits import DamageError, LimitError
from rocmbuild.audit._rules import rules
from rocmbuild.audit._stream import Chunks, Cursor

BUNDLE_MAGIC = b"__CLANG_OFFLOAD_BUNDLE__"
COMPRESSED_MAGIC = b"CCOB"
OBJECT_MAGIC = b"\x7fELF\x02\x01\x01\x40"
EM_AMDGPU = b"\xe0\x00"

_FIRST_ID = bytes(7) + b"host-x86_64"
_ENTRY_ID = re.compile(rb"[a-z][a-z0-9]*-[!-~]+")
_TARGET_ID = re.compile(r"-(gfx[0-9a-f]+(?:(?:-\d+)?-generic)?)((?::[a-z-]+[+-])*)$")
# An empty list in the metadata, which comes first in a code object.
_NO_KERNELS = b"\xaeamdhsa.kernels\x90"
_METADATA_BYTES = 1024
_COMPRESSED_HEADERS = {1: "<8xI8s", 2: "<8xII8s", 3: "<8xQQ8s"}


class NotCodeError(DamageError):
    """Means that the magic is followed by something else. The cursor has not moved."""


@dataclass(frozen=True, order=True)
class Code:
    """Describes the code for one target. Only the state ``native`` can be loaded."""

    name: str
    features: tuple[str, ...] = ()
    version: int = 0
    state: Literal["native", "spirv", "unrecognised", "empty", "mislabelled"] = "native"

    def __str__(self) -> str:
        return ":".join((self.name, *self.features))


@dataclass(frozen=True)
class Bundle:
    codes: frozenset[Code]
    compression: int = 0
    """The version of the compressed format, if it is compressed."""
    without_kernels: frozenset[Code] = frozenset()


def is_code_object(header: bytes) -> bool:
    return header.startswith(b"\x7fELF") and header[18:20] == EM_AMDGPU


def code_object(header: bytes, size: int) -> Code:
    """Parse the first 64 bytes of a code object of at most ``size`` bytes."""
    if len(header) < 64:
        raise DamageError("a code object ends within its header")
    sections_at, flags, count = struct.unpack_from("<QI8xH", header, 40)
    if sections_at + count * 64 > size:
        raise DamageError("a code object is shorter than its header says")
    return _described(flags, header[8] + 2, header.startswith(OBJECT_MAGIC))


@lru_cache(maxsize=1024)
def _described(flags: int, version: int, for_hsa: bool) -> Code:
    name = rules().machines.get(f"{flags & 0xFF:02x}")
    if name is None or not for_hsa:
        return Code(f"machine {flags & 0xFF:#04x}", (), version, "unrecognised")
    if version >= 4:
        settings = {"sramecc": flags >> 10 & 3, "xnack": flags >> 8 & 3}
    else:
        settings = {"sramecc": 2 + (flags >> 9 & 1), "xnack": 2 + (flags >> 8 & 1)}
    stated = tuple(word + "-+"[value - 2] for word, value in settings.items() if value >= 2)
    return Code(name, stated, version)


def read_bundle(cursor: Cursor, room: int) -> Bundle:
    """Read the bundle at the cursor, within ``room`` bytes, and move to its end."""
    start = cursor.position
    entries, end = _entries(cursor, room)
    codes, without_kernels = set(), set()
    for offset, size, label in sorted(entries):
        if size:
            cursor.skip_to(start + offset)
        if not label.startswith("host-"):
            head = cursor.peek(min(size, _METADATA_BYTES))
            codes.add(code := _entry_code(label, head[:64], size))
            if _NO_KERNELS in head:
                without_kernels.add(code)
    cursor.skip_to(start + end)
    return _shared(frozenset(codes), 0, frozenset(without_kernels))


_shared = lru_cache(maxsize=1024)(Bundle)


def _entries(cursor: Cursor, room: int) -> tuple[list[tuple[int, int, str]], int]:
    header = cursor.peek(4096)
    count = int.from_bytes(header[24:32], "little")
    # The magic may be a mere string, but not with the host's entry in its place behind it.
    refusal = DamageError if header.startswith(_FIRST_ID, 49) else NotCodeError
    if not header.startswith(BUNDLE_MAGIC) or not 0 < count <= _limits.BUNDLE_ENTRIES:
        raise refusal(f"a bundle claims {count:,} entries")
    entries, at = [], 32
    for _ in range(count):
        if len(header) < at + 24 + 256:
            header = cursor.peek(2 * at + 4096)
        if len(header) < at + 24:
            raise refusal("a bundle ends within its header")
        offset, size, length = struct.unpack_from("<QQQ", header, at)
        label = header[at + 24 : at + 24 + min(length, 256)]
        if len(label) != length or not _ENTRY_ID.fullmatch(label):
            raise refusal("an entry of a bundle has no valid id")
        entries.append((offset, size, label.decode()))
        at += 24 + length
    filled = [(offset, offset + size) for offset, size, _ in entries if size]
    if any(start < at or end > room for start, end in filled):
        raise DamageError("an entry of a bundle lies outside the file")
    return entries, max((end for _, end in filled), default=at)


def _entry_code(label: str, header: bytes, size: int) -> Code:
    if "spirv" in label:
        return Code("SPIR-V", state="spirv")
    named = _TARGET_ID.search(label)
    if not is_code_object(header):
        state: Literal["empty", "unrecognised"] = "unrecognised" if any(header) else "empty"
        return Code(named[1] if named else label, state=state)
    code = code_object(header, size)
    if named is None:
        return Code(label, state="unrecognised")
    name, features = named[1], tuple(sorted(named[2].split(":")[1:]))
    if code.state != "native":
        # The oldest objects have no machine number, and the newest one that is not in the table.
        known = header[48] and name in rules().machines.values()
        return Code(name, features, code.version, "mislabelled" if known else "native")
    if code.name != name:
        return replace(code, name=name, state="mislabelled")
    # The runtime picks by the id and the loader checks the header, so both must fit.
    return replace(code, features=tuple(sorted({*features, *code.features})))


def read_compressed_bundle(cursor: Cursor, room: int) -> Bundle | None:
    """Read a compressed bundle. For an unknown version or method, return None and do not move."""
    start, header = cursor.position, cursor.peek(40)
    version, number = struct.unpack_from("<HH", header.ljust(8, b"\xff"), 4)
    if version not in _COMPRESSED_HEADERS or number > 1:
        return None
    length = struct.calcsize(_COMPRESSED_HEADERS[version])
    method, data = ("zlib", "zstd")[number], header[length:]
    if not (method_of(data) == "zstd" if number else data.startswith(b"\x78")):
        raise NotCodeError(f"a compressed bundle holds no {method} data")
    *stated, plain_size, checksum = struct.unpack_from(_COMPRESSED_HEADERS[version], header)
    total = stated[0] if stated else room
    if not length < total <= room:
        raise DamageError("a compressed bundle runs past the end of the file")
    if plain_size > min(_limits.FILE_BYTES, _allowance(total)):
        raise LimitError(f"a bundle of {total:,} bytes claims to expand to {plain_size:,}")
    cursor.skip_to(start + length)
    packed = Cursor(cursor.chunks(total - length)) if stated else cursor
    plain = Cursor(_verified(expand(packed, method), plain_size, checksum))
    try:
        bundle = read_bundle(plain, plain_size)
    except NotCodeError as error:
        raise DamageError(str(error)) from None
    plain.drain()
    if stated:
        cursor.skip_to(start + total)
    elif plain_size > _allowance(cursor.position - start):
        raise LimitError(f"a bundle expands over {_limits.BUNDLE_RATIO} times")
    return _shared(bundle.codes, version, bundle.without_kernels)


def _allowance(packed_size: int) -> int:
    return max(_limits.BUNDLE_FREE_BYTES, packed_size * _limits.BUNDLE_RATIO)


def _verified(chunks: Chunks, size: int, checksum: bytes) -> Chunks:
    digest = hashlib.md5(usedforsecurity=False)
    for chunk in chunks:
        size -= len(chunk)
        if size < 0:
            break
        digest.update(chunk)
        yield chunk
    if size or digest.digest()[:8] != checksum:
        raise DamageError("a compressed bundle does not match its size and checksum")
