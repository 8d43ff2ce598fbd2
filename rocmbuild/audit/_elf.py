"""Parse the tables of a 64-bit little-endian ELF file, after its bytes have streamed past."""

import struct
from dataclasses import dataclass
from typing import NamedTuple

from rocmbuild.audit._limits import NAME_BYTES, TABLE_BYTES, DamageError, LimitError
from rocmbuild.audit._stream import Lookback

MAGIC = b"\x7fELF\x02\x01"
ET_REL = 1
EM_X86_64 = 62
SHT_SYMTAB, SHT_RELA, SHT_NOBITS = 2, 4, 8
PT_LOAD, PT_DYNAMIC, PT_GNU_PROPERTY = 1, 2, 0x6474E553
_NEEDED, _STRTAB, _STRSZ, _SONAME, _RPATH, _RUNPATH = 1, 5, 10, 14, 15, 29
_MAX_NAMES = 4096


class Segment(NamedTuple):
    type: int
    offset: int
    address: int
    size: int


class Section(NamedTuple):
    name: str
    type: int
    address: int
    offset: int
    size: int
    link: int


@dataclass(frozen=True)
class Linkage:
    """Holds what the dynamic loader reads."""

    machine: int
    soname: str | None = None
    needed: tuple[str, ...] = ()
    rpath: tuple[str, ...] = ()
    runpath: tuple[str, ...] = ()


class Elf:
    def __init__(self, head: bytes, size: int, lookback: Lookback) -> None:
        """Read the header, and tell ``lookback`` which parts will be asked for."""
        if len(head) < 64:
            raise DamageError("it ends within its ELF header")
        self._size, self._lookback = size, lookback
        self.type, self.machine = struct.unpack_from("<HH", head, 16)
        self._segments_at, self._sections_at = struct.unpack_from("<QQ", head, 32)
        self._segment_count, self._section_count, self._names = struct.unpack_from(
            "<H2xHH", head, 56
        )
        table_end = self._segments_at + 56 * self._segment_count
        sections_end = self._sections_at + 64 * self._section_count
        if max(table_end, sections_end) > size:
            raise DamageError("it is shorter than its ELF header says")
        self.segments: list[Segment] = []
        self.sections: list[Section] = []
        lookback.keep(self._sections_at - (1 << 16), sections_end)
        if table_end <= len(head):
            for segment in _segments(head[self._segments_at : table_end]):
                if segment.type == PT_DYNAMIC:
                    lookback.keep(segment.offset, segment.offset + min(segment.size, 1 << 20))

    def read(self, offset: int, size: int) -> bytes:
        if offset + size > self._size:
            raise DamageError("one of its ELF tables lies outside the file")
        if size > TABLE_BYTES:
            raise LimitError(f"one of its ELF tables has {size:,} bytes")
        return self._lookback.read(offset, size)

    def load_tables(self) -> None:
        self.sections = self._read_sections()
        if any(s.name == ".text" and s.type == SHT_NOBITS for s in self.sections):
            # Separate debugging information keeps the headers of contents that it lacks.
            self.sections = []
            return
        self.segments = _segments(self.read(self._segments_at, 56 * self._segment_count))
        if any(size and offset + size > self._size for _, offset, _, size in self.segments):
            raise DamageError("one of its segments lies outside the file")
        if self.type != ET_REL and not any(segment.type == PT_LOAD for segment in self.segments):
            raise DamageError("it has no segment to load")

    def _read_sections(self) -> list[Section]:
        if not self._sections_at:
            return []
        count, names_index = self._section_count, self._names
        if count == 0 or names_index == 0xFFFF:
            large_count, large_index = struct.unpack("<32xQI20x", self.read(self._sections_at, 64))
            count = count or large_count
            names_index = large_index if names_index == 0xFFFF else names_index
        rows = list(struct.iter_unpack("<II8xQQQI20x", self.read(self._sections_at, 64 * count)))
        if names_index >= count:
            raise DamageError("its section names are missing")
        if any(
            kind not in (0, SHT_NOBITS) and at + n > self._size for _, kind, _, at, n, _ in rows
        ):
            raise DamageError("one of its sections lies outside the file")
        names = self.read(*rows[names_index][3:5]) if names_index else b""
        return [Section(_text(names[name : name + 64]), *rest) for name, *rest in rows]

    def offset_of(self, address: int) -> int:
        for segment in self.segments:
            if segment.type == PT_LOAD and 0 <= address - segment.address < segment.size:
                return segment.offset + address - segment.address
        raise DamageError("an address in its ELF tables is in no segment")

    def linkage(self) -> Linkage:
        dynamic = next((segment for segment in self.segments if segment.type == PT_DYNAMIC), None)
        table = self.read(dynamic.offset, dynamic.size // 16 * 16) if dynamic else b""
        values: dict[int, list[int]] = {}
        for tag, value in struct.iter_unpack("<QQ", table):
            if tag == 0:
                break
            values.setdefault(tag, []).append(value)
        wanted = {at for tag in (_NEEDED, _SONAME, _RPATH, _RUNPATH) for at in values.get(tag, ())}
        if not wanted:
            return Linkage(self.machine)
        if len(wanted) > _MAX_NAMES:
            raise LimitError(f"it names over {_MAX_NAMES} libraries")
        if _STRTAB not in values or max(wanted) >= values.get(_STRSZ, [0])[0]:
            raise DamageError("its dynamic section points outside its strings")
        start, length = self.offset_of(values[_STRTAB][0]), values[_STRSZ][0]
        # Bazel writes search paths that are far longer than any file name.
        paths = {*values.get(_RPATH, ())[:1], *values.get(_RUNPATH, ())[:1]}
        texts = {
            at: _text(
                self.read(start + at, min(length - at, 1 << 17 if at in paths else NAME_BYTES))
            )
            for at in sorted(wanted)
        }

        def folders(tag: int) -> tuple[str, ...]:
            return tuple(texts[values[tag][0]].split(":")) if tag in values else ()

        return Linkage(
            self.machine,
            soname=texts[values[_SONAME][0]] if _SONAME in values else None,
            needed=tuple(dict.fromkeys(texts[at] for at in values.get(_NEEDED, ()))),
            rpath=() if _RUNPATH in values else folders(_RPATH),
            runpath=folders(_RUNPATH),
        )


def _segments(table: bytes) -> list[Segment]:
    return [Segment(*row) for row in struct.iter_unpack("<I4xQQ8xQ16x", table)]


def _text(data: bytes) -> str:
    return data.partition(b"\0")[0].decode(errors="backslashreplace")
