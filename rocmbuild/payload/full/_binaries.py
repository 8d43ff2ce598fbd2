"""Read kernels and functions from the bytes of a library."""

import mmap
import re
import struct
from typing import Iterator, Set, Tuple, Union

Content = Union[bytes, mmap.mmap]
# The start of an ELF file for AMD's HSA. Bundles and generated kernels both hold it as it is.
_CODE_OBJECT = b"\x7fELF\x02\x01\x01\x40"
_EM_AMDGPU = 224
_MACHINES = {"gfx803": 0x2A, "gfx900": 0x2C, "gfx906": 0x2F, "gfx1010": 0x33, "gfx1030": 0x36}
_SHT_DYNSYM = 11
_STT_FUNC, _STT_AMDGPU_HSA_KERNEL = 2, 10
_LONGEST_ROUTINE = 200
# A part of a mangled name: its length, after `L` if it is static, or after `B` if it is an ABI tag.
_PART = re.compile(r"([LB]?)(\d+)")


def _places(content: Content, wanted: bytes) -> Iterator[int]:
    place = content.find(wanted, 0)
    while place >= 0:
        yield place
        place = content.find(wanted, place + 1)


def _symbols(content: Content, start: int) -> Iterator[Tuple[str, int, int]]:
    """Yield the name, type and value of each dynamic symbol that the ELF at ``start`` defines."""
    table, count = struct.unpack_from("<40xQ12xH", content, start)
    sections = [
        struct.unpack_from("<4xI16xQQI", content, start + table + 64 * n) for n in range(count)
    ]
    for kind, offset, size, link in sections:
        if kind == _SHT_DYNSYM:
            names = start + sections[link][1]
            entries = content[start + offset : start + offset + size]
            for name, info, section, value in struct.iter_unpack("<IBxHQ8x", entries):
                if section:
                    text = content[names + name : content.find(b"\0", names + name)]
                    yield text.decode(errors="replace"), info & 15, value


def kernels(content: Content, gfx: str) -> Iterator[Tuple[int, str]]:
    """Yield the offset and the symbol of each kernel for this target."""
    for start in _places(content, _CODE_OBJECT):
        if struct.unpack_from("<18xH28xB", content, start) == (_EM_AMDGPU, _MACHINES[gfx]):
            for name, kind, value in _symbols(content, start):
                if name.endswith(".kd") or kind == _STT_AMDGPU_HSA_KERNEL:
                    yield value, name


def exported_routines(content: Content) -> Set[str]:
    """Return a library's C functions."""
    if content[:6] != _CODE_OBJECT[:6] or content[:8] == _CODE_OBJECT:
        return set()
    return {name for name, kind, _ in _symbols(content, 0) if kind == _STT_FUNC and name[0] != "_"}


def named_routines(content: Content, routines: Set[str]) -> Set[str]:
    """Return those of the routines whose names a caller holds, to link or to look them up."""
    found = set()
    for prefix in {name[:6] for name in routines}:
        for place in _places(content, prefix.encode()):
            text = content[place : place + _LONGEST_ROUTINE].partition(b"\0")[0]
            # The end of a longer name or of a sentence is not the routine's name.
            if not b" " <= content[place - 1 : place] <= b"~":
                found.add(text.decode(errors="replace"))
    return found & routines


def template_of(symbol: str) -> str:
    """Return a kernel's qualified name, without its types and anonymous namespaces."""
    symbol = re.sub(r"\.kd$", "", symbol)
    if not symbol.startswith("_Z"):
        return symbol
    nested = symbol.startswith("_ZN")
    place, parts = 3 if nested else 2, []
    while True:
        part = _PART.match(symbol, place)
        if part is None:
            break
        place = part.end() + int(part.group(2))
        name = symbol[part.end() : place]
        if part.group(1) != "B" and not name.startswith("_GLOBAL__N"):
            parts.append(name)
        if not nested:
            break
    return "::".join(parts) or symbol
