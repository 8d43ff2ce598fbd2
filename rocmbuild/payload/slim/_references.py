"""Find everything in a library that refers to its bundles.

Only the wrappers in ``.hipFatBinSegment`` may: the HIP runtime learns a bundle's size from its
header, whereas other code may have the old size or offsets compiled in.
"""

import re
import struct
from typing import Dict, Iterator, List, NamedTuple, Optional, Sequence, Tuple

from . import _elf
from ._bundles import Bundle
from ._elf import Elf, Section
from ._errors import UnprovenError

_WRAPPER = struct.Struct("<4sIQQ")
_POINTER_FIELD = 8
_R_64, _R_RELATIVE = 1, 8
# DTPMOD64, DTPOFF64, TPOFF64 and TLSDESC yield offsets into thread-local storage, not addresses.
_R_THREAD_LOCAL = frozenset([16, 17, 18, 36])
# DT_REL, Android's three packed forms, and DT_CREL.
_OTHER_RELOCATION_TAGS = frozenset([17, 0x6000000F, 0x60000011, 0x6FFFE000, 0x40000026])
# `lea disp32(%rip), %reg`, and the large code model's `movabs $symbol@GOTOFF, %reg`.
_LEA = re.compile(rb"\x8d(?=[\x05\x0d\x15\x1d\x25\x2d\x35\x3d](.{4}))", re.DOTALL)
_MOVABS = re.compile(rb"[\x48\x49][\xb8-\xbf](?=(.{8}))", re.DOTALL)
_LONGEST_INSTRUCTION = 15

Patch = Tuple[int, bytes]


class Pointer(NamedTuple):
    slot: int
    value: int
    addend_offset: Optional[int]  # Where the file holds the value, if in a relocation's addend.
    movable: bool


def wrapper_pointers(elf: Elf, fatbin: Section) -> List[Pointer]:
    """Return each wrapper's pointer, in order, as the loader will compute it."""
    slots = _wrapper_slots(elf)
    wanted = set(slots)
    found: Dict[int, Pointer] = {}
    for pointer in _relocated_pointers(elf):
        if fatbin.holds(pointer.slot):
            raise UnprovenError("the loader writes into its bundles")
        if pointer.slot in wanted:
            if not pointer.movable or pointer.slot in found:
                raise UnprovenError(f"the wrapper at {pointer.slot:#x} has an unusual relocation")
            found[pointer.slot] = pointer
        elif fatbin.holds(pointer.value):
            raise UnprovenError(f"its data at {pointer.slot:#x} refers to a bundle directly")
    if len(found) != len(slots):
        raise UnprovenError("one of its wrappers has no relocation")
    return [found[slot] for slot in slots]


def _wrapper_slots(elf: Elf) -> List[int]:
    wrappers = elf.section(".hipFatBinSegment")
    if wrappers is None:
        raise UnprovenError("it has no .hipFatBinSegment to register its bundles")
    rows = elf.table(_WRAPPER, elf.offset_of(wrappers.address, wrappers.size), wrappers.size)
    if any(row[:2] != (b"FPIH", 1) for row in rows):
        raise UnprovenError("its wrappers are of an unknown kind")
    return list(
        range(wrappers.address + _POINTER_FIELD, wrappers.address + wrappers.size, _WRAPPER.size)
    )


def _relocated_pointers(elf: Elf) -> Iterator[Pointer]:
    dynamic = elf.dynamic()
    if _OTHER_RELOCATION_TAGS.intersection(dynamic):
        raise UnprovenError("its relocations are in an unknown format")

    def extent(address_tag: int, size_tag: int) -> Tuple[int, int]:
        size = dynamic.get(size_tag, 0)
        return (elf.offset_of(dynamic.get(address_tag, 0), size) if size else 0), size

    for tags in (_elf.DT_RELA, _elf.DT_RELASZ), (_elf.DT_JMPREL, _elf.DT_PLTRELSZ):
        offset, size = extent(*tags)
        for row, (slot, kind, symbol, addend) in enumerate(elf.table(_elf.RELA, offset, size)):
            if kind == _R_RELATIVE:
                yield Pointer(slot, addend, offset + row * _elf.RELA.size + 16, True)
            elif kind not in _R_THREAD_LOCAL:
                address = dynamic.get(_elf.DT_SYMTAB, 0) + symbol * _elf.SYMBOL.size
                value = elf.word_at(address + 8) + addend
                yield Pointer(slot, value, None, kind == _R_64 and addend == 0)
    for slot in _relr_slots(elf, *extent(_elf.DT_RELR, _elf.DT_RELRSZ)):
        yield Pointer(slot, elf.word_at(slot), None, True)


def _relr_slots(elf: Elf, offset: int, size: int) -> Iterator[int]:
    following = 0
    for (word,) in elf.table(_elf.WORD, offset, size):
        if word & 1:
            yield from (following + 8 * bit for bit in range(63) if word >> (bit + 1) & 1)
            following += 8 * 63
        else:
            yield word
            following = word + 8


def refuse_direct_code(elf: Elf, bundles: Sequence[Bundle]) -> None:
    """Raise if an instruction takes the address of a bundle or of a code object.

    This matches bytes without disassembling, so it errs towards refusing.
    """
    starts = {bundle.address for bundle in bundles}
    starts.update(entry.address for bundle in bundles for entry in bundle.entries)
    got = elf.dynamic().get(_elf.DT_PLTGOT, 0)
    for section in elf.sections:
        if not section.flags & _elf.SHF_EXECINSTR:
            continue
        for done in range(0, section.size, _elf.CHUNK):
            size = min(_elf.CHUNK + _LONGEST_INSTRUCTION, section.size - done)
            code = elf.read(section.offset + done, size)
            here = section.address + done
            for pattern in _LEA, _MOVABS:
                for match in pattern.finditer(code):
                    base = here + match.end(1) if pattern is _LEA else got
                    if base + int.from_bytes(match.group(1), "little", signed=True) in starts:
                        at = here + match.start()
                        raise UnprovenError(f"its code at {at:#x} refers to a bundle directly")


def pointer_patches(
    elf: Elf, pointers: Sequence[Pointer], moved: Dict[int, Bundle]
) -> Iterator[Patch]:
    """Yield what to write, and at which old file offset, so that the wrappers follow their
    bundles."""
    for pointer in pointers:
        value = _elf.WORD.pack(moved[pointer.value].address)
        if pointer.addend_offset is not None:
            yield pointer.addend_offset, value
        # RELR keeps the value in the slot itself; GNU ld repeats a RELA addend there.
        if elf.word_at(pointer.slot) == pointer.value:
            yield elf.offset_of(pointer.slot, len(value)), value


def symbol_patches(elf: Elf, fatbin: Section, moved: Dict[int, Bundle]) -> Iterator[Patch]:
    """Yield the patches for the symbols, which also moves the relocations that name one."""
    number = elf.sections.index(fatbin)
    for table in elf.sections:
        if table.type not in (_elf.SHT_SYMTAB, _elf.SHT_DYNSYM):
            continue
        for row, symbol in enumerate(elf.table(_elf.SYMBOL, table.offset, table.size)):
            section, value, size = symbol[3:]
            if section != number:
                continue
            if value in moved:
                bundle = moved[value]
                value, size = bundle.address, size and bundle.end - bundle.address
            elif value == fatbin.address + fatbin.size and table.type == _elf.SHT_SYMTAB:
                # The linker's marker for the end of an included file, as in ROCm 3's RCCL.
                value = max(bundle.end for bundle in moved.values())
            else:
                raise UnprovenError(f"a symbol at {value:#x} points into the middle of a bundle")
            yield table.offset + row * _elf.SYMBOL.size + 8, struct.pack("<QQ", value, size)
