"""Read the tables of a 64-bit little-endian ELF file, a bounded piece at a time."""

import os
import struct
from typing import Any, Dict, Iterator, List, NamedTuple, Optional, Tuple

from ._errors import UnprovenError

MAGIC = b"\x7fELF\x02\x01"
CHUNK = 1 << 20
PAGE = 4096

ET_DYN = 3
EM_X86_64, EM_AMDGPU = 62, 224
PT_LOAD, PT_DYNAMIC, PT_INTERP, PT_NOTE, PT_PHDR = 1, 2, 3, 4, 6
SHT_SYMTAB, SHT_RELA, SHT_NOBITS, SHT_DYNSYM = 2, 4, 8, 11
SHF_ALLOC, SHF_EXECINSTR = 2, 4
DT_NEEDED, DT_PLTRELSZ, DT_PLTGOT, DT_STRTAB, DT_SYMTAB, DT_RELA, DT_RELASZ = 1, 2, 3, 5, 6, 7, 8
DT_SONAME, DT_JMPREL, DT_RELRSZ, DT_RELR = 14, 23, 35, 36

HEADER = struct.Struct("<16sHHIQQQIHHHHHH")
SEGMENT = struct.Struct("<IIQQQQQQ")
SECTION = struct.Struct("<IIQQQQIIQQ")
SYMBOL = struct.Struct("<IBBHQQ")
RELA = struct.Struct("<QIIq")
WORD = struct.Struct("<Q")
_DYNAMIC = struct.Struct("<QQ")


class Header(NamedTuple):
    ident: bytes
    type: int
    machine: int
    version: int
    entry: int
    phoff: int
    shoff: int
    flags: int
    ehsize: int
    phentsize: int
    phnum: int
    shentsize: int
    shnum: int
    shstrndx: int


class Segment(NamedTuple):
    type: int
    flags: int
    offset: int
    address: int
    physical: int
    file_size: int
    memory_size: int
    align: int


class Section(NamedTuple):
    name: int
    type: int
    flags: int
    address: int
    offset: int
    size: int
    link: int
    info: int
    align: int
    entry_size: int

    def holds(self, address: int) -> bool:
        return self.address <= address < self.address + self.size


class Elf:
    """An open ELF file. Whatever is malformed in it raises ``UnprovenError``."""

    def __init__(self, descriptor: int) -> None:
        self.descriptor = descriptor
        self.size = os.fstat(descriptor).st_size
        self.header = header = Header(*HEADER.unpack(self.read(0, HEADER.size)))
        if (header.phnum and header.phentsize != SEGMENT.size) or (
            header.shnum and header.shentsize != SECTION.size
        ):
            raise UnprovenError("its ELF tables have entries of an unknown size")
        rows = self.table(SEGMENT, header.phoff, header.phnum * SEGMENT.size)
        self.segments = [Segment(*row) for row in rows]
        rows = self.table(SECTION, header.shoff, header.shnum * SECTION.size)
        self.sections = [Section(*row) for row in rows]
        self.names: List[str] = []
        if header.shstrndx < len(self.sections):
            names = self.sections[header.shstrndx].offset
            self.names = [self._text(names + section.name) for section in self.sections]

    def read(self, offset: int, size: int) -> bytes:
        if offset + size > self.size:
            raise UnprovenError("it is cut short, or a table points past its end")
        return os.pread(self.descriptor, size, offset)

    def chunks(self, offset: int, size: int, step: int = CHUNK) -> Iterator[bytes]:
        for start in range(0, size, step):
            yield self.read(offset + start, min(step, size - start))

    def table(self, row: struct.Struct, offset: int, size: int) -> Iterator[Tuple[Any, ...]]:
        if size % row.size:
            raise UnprovenError("one of its tables ends in mid-entry")
        for chunk in self.chunks(offset, size, CHUNK - CHUNK % row.size):
            yield from row.iter_unpack(chunk)

    def section(self, name: str) -> Optional[Section]:
        if self.names.count(name) > 1:
            raise UnprovenError(f"it has several {name} sections")
        return self.sections[self.names.index(name)] if name in self.names else None

    def load_segment(self, address: int, size: int) -> Segment:
        for segment in self.segments:
            inside = segment.address <= address <= segment.address + segment.file_size - size
            if segment.type == PT_LOAD and inside:
                return segment
        raise UnprovenError(f"no segment loads the {size} bytes at {address:#x}")

    def offset_of(self, address: int, size: int) -> int:
        """Return where the loader finds those bytes, whatever the section headers say."""
        segment = self.load_segment(address, size)
        return segment.offset + address - segment.address

    def word_at(self, address: int) -> int:
        return int.from_bytes(self.read(self.offset_of(address, WORD.size), WORD.size), "little")

    def dynamic(self) -> Dict[int, int]:
        return dict(self._dynamic_entries())

    def needed(self) -> List[str]:
        return self._dynamic_names(DT_NEEDED)

    def soname(self) -> Optional[str]:
        return next(iter(self._dynamic_names(DT_SONAME)), None)

    def _dynamic_names(self, kind: int) -> List[str]:
        names = [value for tag, value in self._dynamic_entries() if tag == kind]
        strings = self.dynamic().get(DT_STRTAB, 0)
        return [self._text(self.offset_of(strings + name, 1)) for name in names]

    def _dynamic_entries(self) -> Iterator[Tuple[int, int]]:
        for segment in self.segments:
            if segment.type == PT_DYNAMIC:
                for tag, value in self.table(_DYNAMIC, segment.offset, segment.file_size):
                    if tag == 0:
                        return
                    yield tag, value

    def _text(self, offset: int) -> str:
        start = self.read(offset, max(0, min(256, self.size - offset)))
        return os.fsdecode(start.partition(b"\0")[0])
