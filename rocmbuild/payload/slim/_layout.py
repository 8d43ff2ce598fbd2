"""Compute new ELF headers for a library whose ``.hip_fatbin`` has shrunk.

No address outside that section changes, so no instruction does. The freed bytes are cut from the
file, and the segment that held them is split around the hole that they leave in memory.
"""

from typing import List, NamedTuple

from . import _elf
from ._elf import Elf, Header, Section, Segment
from ._errors import UnprovenError


class Layout(NamedTuple):
    header: Header
    segments: List[Segment]
    sections: List[Section]
    tail: int  # The old offset of the first byte after the bundles.
    cut: int  # How far everything from there on moves down.

    def new_offset(self, offset: int) -> int:
        return offset - self.cut if offset >= self.tail else offset


def shrink(elf: Elf, fatbin: Section, size: int) -> Layout:
    home = elf.load_segment(fatbin.address, fatbin.size)
    _require_alone(elf, fatbin, home)
    tail = fatbin.offset + fatbin.size
    after = tail - home.offset
    splits = after < home.memory_size
    # The second half needs a program header. The build id's can go, since tools find the note by
    # its section too; a note aligned to 8 holds CPU properties, which the loader reads.
    notes = [each for each in elf.segments if each.type == _elf.PT_NOTE and each.align <= 4]
    # With none to spare, a longer table goes into the freed space.
    moves_table = splits and not notes
    table = fatbin.offset + size + -(fatbin.offset + size) % 8
    table_size = (len(elf.segments) + 1) * _elf.SEGMENT.size
    used = table + table_size if moves_table else fatbin.offset + size

    # Offsets and addresses must stay congruent modulo every segment's alignment.
    step = max([_elf.PAGE] + [each.align for each in elf.segments])
    cut = max(0, tail - used) // step * step
    layout = Layout(elf.header, [], [], tail, cut)
    header = elf.header._replace(
        phoff=layout.new_offset(elf.header.phoff), shoff=layout.new_offset(elf.header.shoff)
    )
    sections = [
        each._replace(size=size)
        if each is fatbin
        else each._replace(offset=layout.new_offset(each.offset))
        for each in elf.sections
    ]
    if not cut:
        return layout._replace(segments=elf.segments, sections=sections)

    segments = []
    for each in elf.segments:
        if each is home:
            before = used - home.offset
            segments.append(home._replace(file_size=before, memory_size=before))
            if splits:
                segments.append(_part(home, after, home.offset + after - cut))
        elif each.type == _elf.PT_PHDR and moves_table:
            place = _part(home, table - home.offset, table)
            segments.append(
                place._replace(
                    type=each.type,
                    flags=each.flags,
                    file_size=table_size,
                    memory_size=table_size,
                    align=each.align,
                )
            )
        elif not (splits and notes and each is notes[0]):
            segments.append(each._replace(offset=layout.new_offset(each.offset)))
    if moves_table:
        header = header._replace(phoff=table, phnum=len(segments))
    return Layout(header, segments, sections, tail, cut)


def _part(segment: Segment, skipped: int, offset: int) -> Segment:
    return segment._replace(
        offset=offset,
        address=segment.address + skipped,
        physical=segment.physical + skipped,
        file_size=segment.file_size - skipped,
        memory_size=segment.memory_size - skipped,
    )


def _require_alone(elf: Elf, fatbin: Section, home: Segment) -> None:
    header = elf.header
    extents = [(each.offset, each.file_size) for each in elf.segments if each is not home]
    extents += [
        (each.offset, each.size)
        for each in elf.sections
        if each is not fatbin and each.type != _elf.SHT_NOBITS
    ]
    extents += [
        (0, _elf.HEADER.size),
        (header.phoff, header.phnum * _elf.SEGMENT.size),
        (header.shoff, header.shnum * _elf.SECTION.size),
    ]
    for offset, size in extents:
        if size and offset < fatbin.offset + fatbin.size and fatbin.offset < offset + size:
            raise UnprovenError("another section or segment overlaps its bundles")
        if size and offset + size > elf.size:
            raise UnprovenError("a section or segment reaches past its end")
    if any(each.align & (each.align - 1) for each in elf.segments):
        raise UnprovenError("a segment's alignment is not a power of two")
    if any(each.type == _elf.SHT_RELA and not each.flags & _elf.SHF_ALLOC for each in elf.sections):
        raise UnprovenError("it keeps its link-time relocations")
    # Older ldconfig finds the names by the first segment's offset, so they must not move.
    if elf.dynamic().get(_elf.DT_STRTAB, 0) > fatbin.address:
        raise UnprovenError(
            "it was rewritten after linking: its dynamic strings follow the bundles"
        )
