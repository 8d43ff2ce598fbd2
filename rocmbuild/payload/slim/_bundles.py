"""Read clang's offload bundles in ``.hip_fatbin``, and lay them out again with fewer entries."""

import re
import struct
from typing import List, NamedTuple, Optional, Sequence, Tuple

from . import _elf
from ._elf import Elf, Section
from ._errors import UnprovenError
from ._targets import Target, might_read, parse_target, serves

MAGIC = b"__CLANG_OFFLOAD_BUNDLE__"
_ENTRY = struct.Struct("<QQQ")
_GPU_ID = re.compile(rb"hip(?:v4)?-amdgcn-amd-amdhsa-(?:-|unknown-)?(gfx.*)")
_PORTABLE_ID = re.compile(rb"host-.*|hip(?:v4)?-spirv64-amd-amdhsa-.*")
_MOST_ENTRIES = _LONGEST_ID = 1024


class Entry(NamedTuple):
    id: bytes
    target: Optional[Target]  # None for the host's entry and for SPIR-V, which always stay.
    address: int
    size: int


class Bundle(NamedTuple):
    address: int
    entries: List[Entry]

    @property
    def end(self) -> int:
        return self.entries[-1].address + self.entries[-1].size

    def header(self) -> bytes:
        rows = (
            _ENTRY.pack(entry.address - self.address, entry.size, len(entry.id)) + entry.id
            for entry in self.entries
        )
        return MAGIC + _elf.WORD.pack(len(self.entries)) + b"".join(rows)


def read_bundles(elf: Elf, fatbin: Section) -> List[Bundle]:
    """Return every bundle, provided that nothing but zeros lies between and after them."""
    if elf.offset_of(fatbin.address, fatbin.size) != fatbin.offset:
        raise UnprovenError("its section and program headers disagree")
    bundles = []
    address = _skip_zeros(elf, fatbin, fatbin.address)
    while fatbin.holds(address):
        bundles.append(_read_bundle(elf, fatbin, address))
        address = _skip_zeros(elf, fatbin, bundles[-1].end)
    return bundles


def _skip_zeros(elf: Elf, fatbin: Section, address: int) -> int:
    done = address - fatbin.address
    for chunk in elf.chunks(fatbin.offset + done, fatbin.size - done, 2 * _elf.PAGE):
        rest = chunk.lstrip(b"\0")
        address += len(chunk) - len(rest)
        if rest:
            break
    return address


def _read_bundle(elf: Elf, fatbin: Section, address: int) -> Bundle:
    shift = fatbin.offset - fatbin.address
    start = elf.read(address + shift, len(MAGIC) + _elf.WORD.size)
    if start.startswith(b"CCOB"):
        raise UnprovenError("its bundles are compressed")
    if not start.startswith(MAGIC):
        raise UnprovenError(f"the data at {address:#x} in .hip_fatbin is not a bundle")
    malformed = UnprovenError(f"the bundle at {address:#x} is malformed")
    count = int.from_bytes(start[len(MAGIC) :], "little")
    if not 0 < count <= _MOST_ENTRIES:
        raise malformed
    entries = []
    cursor = address + len(start)
    for _ in range(count):
        offset, size, id_size = _ENTRY.unpack(elf.read(cursor + shift, _ENTRY.size))
        if id_size > _LONGEST_ID:
            raise malformed
        name = elf.read(cursor + shift + _ENTRY.size, id_size)
        entries.append(Entry(name, _target_of(name), address + offset, size))
        cursor += _ENTRY.size + id_size
    for entry in entries:
        if entry.address < cursor:
            raise malformed
        cursor = entry.address + entry.size
    if cursor > fatbin.address + fatbin.size:
        raise malformed
    return Bundle(address, entries)


def _target_of(name: bytes) -> Optional[Target]:
    if _PORTABLE_ID.fullmatch(name):
        return None
    match = _GPU_ID.fullmatch(name)
    try:
        return parse_target(match.group(1).decode() if match else "")
    except ValueError:
        raise UnprovenError(f"a bundle has the unknown entry {repr(name)[1:]}") from None


def split(bundle: Bundle, kept: Sequence[Target]) -> Tuple[List[Entry], List[Entry]]:
    """Return the entries that stay, and those that go."""
    stay: List[Entry] = []
    go: List[Entry] = []
    for entry in bundle.entries:
        wanted = entry.target is None or might_read(kept, entry.target.processor)
        (stay if wanted else go).append(entry)
    return stay, go


def require_targets(elf: Elf, bundles: Sequence[Bundle], kept: Sequence[Target]) -> None:
    """Raise unless every bundle serves every kept target, and its labels can be believed."""
    for target in kept:
        lacking = sum(
            not any(entry.target and serves(entry.target, target) for entry in bundle.entries)
            for bundle in bundles
        )
        if lacking:
            raise UnprovenError(f"it has no {target} code in {lacking} of {len(bundles)} bundles")
    # Some runtimes choose by the code object's own header, not by its label.
    for bundle in bundles:
        stay, go = (
            {_processor_number(elf, entry) for entry in entries if entry.target}
            for entries in split(bundle, kept)
        )
        if stay & go:
            raise UnprovenError(f"the bundle at {bundle.address:#x} has mislabelled code")


def _processor_number(elf: Elf, entry: Entry) -> int:
    if entry.size >= _elf.HEADER.size:
        start = elf.read(elf.offset_of(entry.address, entry.size), _elf.HEADER.size)
        header = _elf.Header(*_elf.HEADER.unpack(start))
        if start.startswith(_elf.MAGIC) and header.machine == _elf.EM_AMDGPU:
            return header.flags & 0xFF
    raise UnprovenError(f"its {entry.target} entry at {entry.address:#x} is not a code object")


def pack(bundles: Sequence[Bundle], fatbin: Section) -> List[Bundle]:
    """Return the same bundles and entries, moved down to close the gaps.

    Each keeps the alignment it had, up to a page, so whatever its runtime relied on still holds,
    and nothing can move up.
    """
    most = max(_elf.PAGE, fatbin.align)

    def place(cursor: int, was: int) -> int:
        return cursor + -cursor % min(most, was & -was or most)

    packed = []
    cursor = fatbin.address
    for bundle in bundles:
        address = place(cursor, bundle.address)
        cursor = address + len(bundle.header())
        entries = []
        for entry in bundle.entries:
            entries.append(entry._replace(address=place(cursor, entry.address)))
            cursor = entries[-1].address + entry.size
        packed.append(Bundle(address, entries))
    return packed
