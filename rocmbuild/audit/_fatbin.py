"""Makes sure that a sweep has found all the GPU code that a library's tables announce."""

from rocmbuild.audit._elf import ET_REL, SHT_RELA, Elf, Section
from rocmbuild.audit._limits import TABLE_BYTES, DamageError
from rocmbuild.audit._sweep import Sweep

_BUNDLE_SECTIONS = (".hip_fatbin", ".kernel")
_WRAPPERS = ".hipFatBinSegment"
_R_X86_64_RELATIVE = 8
_PADDING_BYTES = 1 << 20


def unread_code(elf: Elf, found: Sweep) -> str:
    """Why some of the file's GPU code is not accounted for; nothing, if all of it is."""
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
        for address in _registered(elf, sections[_WRAPPERS], sections.get(".rela.dyn")):
            if elf.offset_of(address) not in found.placed:
                raise DamageError(f"it registers GPU code at {address:#x}, where there is none")
    return ""


def _is_all_bundles(elf: Elf, section: Section, found: Sweep) -> bool:
    start, end = section.offset, section.offset + section.size
    first = min((at for at in found.placed if start <= at < end), default=start)
    if 0 < first - start <= _PADDING_BYTES and not any(elf.read(start, first - start)):
        start = first
    return found.accounts_for(start, end)


def _registered(elf: Elf, wrappers: Section, relocations: Section | None) -> list[int]:
    """The addresses that the wrappers hand to the runtime at start-up."""
    if relocations is None or relocations.type != SHT_RELA or relocations.size > TABLE_BYTES:
        return []
    words = memoryview(elf.read(relocations.offset, relocations.size // 24 * 24)).cast("Q")
    pointers = range(wrappers.address + 8, wrappers.address + wrappers.size, 24)
    return [
        words[3 * index + 2]
        for index, place in enumerate(words[::3])
        if place in pointers and words[3 * index + 1] == _R_X86_64_RELATIVE
    ]
