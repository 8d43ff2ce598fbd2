"""Find the CPU features that a library is shown to need.

Instructions in the code prove nothing, since most are chosen at run time. A start-up check does.
"""

import re
import struct

from rocmbuild.audit._elf import EM_X86_64, PT_GNU_PROPERTY, SHT_SYMTAB, Elf
from rocmbuild.audit._limits import TABLE_BYTES
from rocmbuild.audit._rules import CpuGuard, matches, rules

_ISA_NEEDED = struct.pack("<II", 0xC0008002, 4)
_LEVELS = {4: ("avx", "avx2", "fma"), 8: ("avx", "avx2", "fma", "avx512")}
# mov $number, %edi; perhaps a move between registers; call
_CHECK = re.compile(rb"\xbf(.)\0\0\0(?:[\x48-\x4d]\x89.)?\xe8(....)", re.DOTALL)


def needed_features(path: str, elf: Elf) -> frozenset[str]:
    features: set[str] = set()
    if elf.machine == EM_X86_64:
        features.update(_declared(elf))
        for guard in rules().cpu_guards:
            if matches(path, guard.files):
                features.update(_guarded(elf, guard))
    return frozenset(features)


def _declared(elf: Elf) -> list[str]:
    """Return the features of the x86-64 level in the property note, which the loader enforces."""
    note = next((segment for segment in elf.segments if segment.type == PT_GNU_PROPERTY), None)
    value = elf.read(note.offset, min(note.size, 4096)).partition(_ISA_NEEDED)[2] if note else b""
    return [name for bit, names in _LEVELS.items() if value and value[0] & bit for name in names]


def _guarded(elf: Elf, guard: CpuGuard) -> list[str]:
    calls = [
        (found[1][0], found.end() + int.from_bytes(found[2], "little", signed=True))
        for found in _CHECK.finditer(_function(elf, guard.function))
    ]
    checks = {callee for number, callee in calls if number == guard.first}
    return [guard.features[n] for n, callee in calls if callee in checks and n in guard.features]


def _function(elf: Elf, name: str) -> bytes:
    symbols = next((section for section in elf.sections if section.type == SHT_SYMTAB), None)
    if symbols is None or symbols.link >= len(elf.sections):
        return b""
    names = elf.sections[symbols.link]
    if max(symbols.size, names.size) > TABLE_BYTES:
        return b""
    table = elf.read(symbols.offset, symbols.size // 24 * 24)
    wanted = elf.read(names.offset, names.size).find(b"\0" + name.encode() + b"\0") + 1
    for at, address, size in struct.iter_unpack("<I4xQQ", table if wanted else b""):
        if at == wanted and address:
            return elf.read(elf.offset_of(address), min(size, 1 << 16))
    return b""
