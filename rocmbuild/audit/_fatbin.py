"""Compare the GPU code that a sweep has found with what a library's tables announce."""

import re
from collections import Counter
from collections.abc import Iterator

from rocmbuild.audit._code import Bundle
from rocmbuild.audit._elf import ET_REL, SHT_RELA, Elf, Section
from rocmbuild.audit._limits import TABLE_BYTES, DamageError
from rocmbuild.audit._sweep import Sweep

_BUNDLE_SECTIONS = (".hip_fatbin", ".kernel")
_WRAPPERS = ".hipFatBinSegment"
_R_X86_64_RELATIVE = 8
_PADDING_BYTES = 1 << 20
# clang's constructor passes its wrapper in rdi, and then -1 in r8d for each kernel.
_REGISTERS_KERNEL = re.compile(rb".{,48}?\x48\x8d\x3d(....)\xe8.{,96}?\x41\xb8\xff{4}", re.DOTALL)
_CONSTRUCTOR_BYTES = 160


def unread_code(elf: Elf, found: Sweep) -> str:
    """Return why some of the file's GPU code is not accounted for, or "" if all of it is."""
    sections = {section.name: section for section in elf.sections if section.size}
    if ".rocm_kpack_ref" in sections:
        return "its GPU code is kept in kpack archives, which are not opened"
    for section in elf.sections:
        if section.name in _BUNDLE_SECTIONS and not _is_all_bundles(elf, section, found):
            return f"its {section.name} section holds data in an unknown format"
    announced = sections.keys() & {_WRAPPERS, ".llvm.offloading"}
    if announced and not (found.placed or found.bare):
        return f"it has a {min(announced)} section, but no GPU code in a known format"
    if _WRAPPERS in sections and found.placed and elf.type != ET_REL:
        for address in _registered(elf, sections[_WRAPPERS]).values():
            if elf.offset_of(address) not in found.placed:
                raise DamageError(f"it registers GPU code at {address:#x}, where there is none")
    return ""


def _is_all_bundles(elf: Elf, section: Section, found: Sweep) -> bool:
    start, end = section.offset, section.offset + section.size
    first = min((at for at in found.placed if start <= at < end), default=start)
    if 0 < first - start <= _PADDING_BYTES and not any(elf.read(start, first - start)):
        start = first
    return found.accounts_for(start, end)


def _pointers(elf: Elf, table: Section | None) -> dict[int, int]:
    """Return the address that the loader writes to each pointer of a section."""
    relocations = next((section for section in elf.sections if section.name == ".rela.dyn"), None)
    if not table or not relocations or relocations.type != SHT_RELA:
        return {}
    if relocations.size > TABLE_BYTES:
        return {}
    words = memoryview(elf.read(relocations.offset, relocations.size // 24 * 24)).cast("Q")
    places = range(table.address, table.address + table.size)
    return {
        place: words[3 * index + 2]
        for index, place in enumerate(words[::3])
        if place in places and words[3 * index + 1] == _R_X86_64_RELATIVE
    }


def _registered(elf: Elf, wrappers: Section | None) -> dict[int, int]:
    """Map each wrapper's address to that of the bundle which it registers at start-up."""
    start = wrappers.address if wrappers else 0
    pointers = _pointers(elf, wrappers)
    return {place - 8: value for place, value in pointers.items() if (place - start) % 24 == 8}


def emptied_bundles(elf: Elf, found: Sweep) -> Counter[Bundle]:
    """Return the bundles in which a target has no kernel, though the host code will ask for one.

    A file with only variables has no kernels either, so its constructor is read to tell.
    """
    empty = {at: bundle for at, (bundle, _, _) in found.placed.items() if bundle.without_kernels}
    if not empty or elf.type == ET_REL:
        return Counter()
    sections = {section.name: section for section in elf.sections}
    wrappers = _registered(elf, sections.get(_WRAPPERS))
    wanted = {
        elf.offset_of(wrappers[wrapper])
        for wrapper in _wrappers_with_kernels(elf, sections.get(".init_array"))
        if wrapper in wrappers
    }
    # Among the constants, a bundle is there only to be loaded as a module.
    if constants := sections.get(".rodata"):
        wanted |= {at for at in empty if 0 <= at - constants.offset < constants.size}
    return Counter(bundle for at, bundle in empty.items() if at in wanted)


def _wrappers_with_kernels(elf: Elf, constructors: Section | None) -> Iterator[int]:
    for address in sorted(_pointers(elf, constructors).values()):
        if found := _REGISTERS_KERNEL.match(elf.read(elf.offset_of(address), _CONSTRUCTOR_BYTES)):
            yield address + found.end(1) + int.from_bytes(found[1], "little", signed=True)
