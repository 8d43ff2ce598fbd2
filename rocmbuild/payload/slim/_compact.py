"""Plan and write the compacted copy of one library."""

import os
from typing import BinaryIO, List, NamedTuple, Optional, Sequence

from . import _bundles, _elf, _references
from ._bundles import Bundle
from ._elf import Elf, Section
from ._errors import UnprovenError
from ._layout import Layout, shrink
from ._targets import Target


class Compaction(NamedTuple):
    fatbin: Section
    sources: List[Bundle]  # The entries that stay, at their old addresses.
    packed: List[Bundle]
    layout: Layout
    patches: List[_references.Patch]
    removed: List[str]


def plan(elf: Elf, kept: Sequence[Target]) -> Optional[Compaction]:
    """Return how to compact the file; None if it holds no code for other targets."""
    fatbin = _fatbin(elf)
    if fatbin is None:
        return None
    bundles = _bundles.read_bundles(elf, fatbin)
    sources = []
    removed = set()
    for bundle in bundles:
        stay, go = _bundles.split(bundle, kept)
        sources.append(bundle._replace(entries=stay))
        removed.update([str(entry.target) for entry in go])
    if not removed:
        return None
    if elf.header.type != _elf.ET_DYN or any(each.type == _elf.PT_INTERP for each in elf.segments):
        raise UnprovenError("it is a program, not a shared library")
    if elf.header.machine != _elf.EM_X86_64:
        raise UnprovenError("it is not for x86-64")
    _bundles.require_targets(elf, bundles, kept)
    pointers = _references.wrapper_pointers(elf, fatbin)
    if {pointer.value for pointer in pointers} != {bundle.address for bundle in bundles}:
        raise UnprovenError("its wrappers and its bundles do not match up")
    _references.refuse_direct_code(elf, bundles)

    packed = _bundles.pack(sources, fatbin)
    moved = {old.address: new for old, new in zip(sources, packed)}
    patches = list(_references.pointer_patches(elf, pointers, moved))
    patches += _references.symbol_patches(elf, fatbin, moved)
    layout = shrink(elf, fatbin, packed[-1].end - fatbin.address)
    return Compaction(fatbin, sources, packed, layout, patches, sorted(removed))


def _fatbin(elf: Elf) -> Optional[Section]:
    if not elf.segments:
        return None  # An object file, which nothing loads.
    if elf.section(".kernel"):
        raise UnprovenError("it is in hcc's format")
    if elf.section(".rocm_kpack_ref"):
        raise UnprovenError("its code is in kpack archives")
    fatbin = elf.section(".hip_fatbin")
    # Separate debug files list the section without its contents.
    return fatbin if fatbin and fatbin.size and fatbin.type != _elf.SHT_NOBITS else None


def write(elf: Elf, compaction: Compaction, out: BinaryIO) -> None:
    """Write the copy into an empty file. Other targets' code is never read."""
    fatbin, layout = compaction.fatbin, compaction.layout
    shift = fatbin.offset - fatbin.address

    def put(offset: int, data: bytes) -> None:
        out.seek(offset)
        out.write(data)

    def copy(source: int, size: int, offset: int) -> None:
        out.seek(offset)
        out.writelines(elf.chunks(source, size))

    os.ftruncate(out.fileno(), elf.size - layout.cut)
    copy(0, fatbin.offset, 0)
    for old, new in zip(compaction.sources, compaction.packed):
        put(new.address + shift, new.header())
        for source, entry in zip(old.entries, new.entries):
            copy(source.address + shift, source.size, entry.address + shift)
    copy(layout.tail, elf.size - layout.tail, layout.tail - layout.cut)
    for offset, data in compaction.patches:
        put(layout.new_offset(offset), data)
    put(0, _elf.HEADER.pack(*layout.header))
    put(layout.header.phoff, b"".join(_elf.SEGMENT.pack(*each) for each in layout.segments))
    put(layout.header.shoff, b"".join(_elf.SECTION.pack(*each) for each in layout.sections))
    out.flush()
