"""Read one file, and keep the little that the verdict needs."""

import re
from collections import Counter
from contextlib import closing
from dataclasses import dataclass, field

from rocmbuild.audit import _code, _cpu, _elf
from rocmbuild.audit._code import Bundle, Code
from rocmbuild.audit._elf import Elf, Linkage
from rocmbuild.audit._fatbin import emptied_bundles, unread_code
from rocmbuild.audit._limits import TEXT_BYTES, DamageError, LimitError
from rocmbuild.audit._report import Kind
from rocmbuild.audit._rules import AllowList, Tensile, matches, rules
from rocmbuild.audit._stream import Cursor, FileCursor, Lookback, Reopen
from rocmbuild.audit._sweep import Sweep, sweep
from rocmbuild.audit._tensile_index import IS_INDEX, Index, read_index

LIBRARY_NAME = re.compile(r"\.so(\.\d+)*$")
_BINARY_NAME = re.compile(r"\.(so(\.\d+)*|hsaco|hipfb)$|/TensileLibrary[^/]*\.co$")
# A layer's whiteouts and macOS's attribute files, which are named after other files.
_SIDE_FILE = re.compile(r"/\.(wh\.|_)[^/]*$")
_SETTINGS = re.compile(r"/etc/ld\.so\.(cache|conf|conf\.d/[^/]+)$")
_TEXT = re.compile(rb"[^\x00-\x08\x0e-\x1f\x7f]{5,}")
# A linker script, or a symbolic link that an archiver stored as text.
_STANDS_FOR_LIBRARY = re.compile(rb"\b(INPUT|GROUP|OUTPUT_FORMAT)\s*\(|\A\S+\.so\S*\s*\Z")
_SURELY_LIBRARY = re.compile(r"(?!/var/).*(/lib|\.cpython-|\.abi3)[^/]*$")
_OTHER_SYSTEMS = (b"\x7fELF\x01", b"\x7fELF\x02\x02", b"\xcf\xfa\xed\xfe", b"\xca\xfe\xba\xbe")
_WRAPPERS: dict[bytes, Kind] = {
    b"!<arch>\n": "static",
    b"MZ": "library",
    b"\x10\xff\x10\xad": "code-object",
}


@dataclass(frozen=True, eq=False)
class Binary:
    kind: Kind
    bundles: Counter[Bundle] = field(default_factory=Counter)
    bare: frozenset[Code] = frozenset()
    """Code objects that are embedded outside any bundle."""
    unread: str = ""
    """Why some of its GPU code could not be read."""
    emptied: Counter[Bundle] = field(default_factory=Counter)
    """Bundles in which a target lacks the kernels that the host code asks for."""
    linkage: Linkage | None = None
    markers: frozenset[str] = frozenset()
    cpu_features: frozenset[str] = frozenset()
    is_empty: bool = False
    """It has a library's name and no bytes: a placeholder, or the remains of a failed copy."""

    @property
    def has_code(self) -> bool:
        return bool(self.bundles or self.bare or self.unread)


Content = Binary | Index | bytes | None
"""Settings and headers are kept as bytes; a file of no interest is None."""


def read_content(path: str, size: int, cursor: Cursor, reopen: Reopen, head_bytes: int) -> Content:
    """Read a file from ``cursor``. Of a stream, ``head_bytes`` may be held to spare a reopening."""
    if _SIDE_FILE.search(path):
        return None
    head = cursor.peek(4096)
    if _code.is_code_object(head):
        bundle = Bundle(frozenset({_code.code_object(head[:64], size)}))
        return Binary("code-object", Counter([bundle]))
    if head.startswith(_elf.MAGIC):
        with closing(Lookback(reopen, head_bytes)) as lookback:
            elf = Elf(head, size, lookback)
            if not isinstance(cursor, FileCursor):
                cursor = Cursor(lookback.watch(cursor.chunks(size)))
            return _host_binary(path, elf, sweep(cursor, size, _markers(path)))
    if head.startswith((_code.BUNDLE_MAGIC, _code.COMPRESSED_MAGIC)):
        found = sweep(cursor, size)
        unread = "" if found.accounts_for(0, size) else "it holds data in an unknown format"
        return Binary("code-object", found.bundles(), unread=unread)
    if head.startswith(b"KPAK") or matches(path, rules().opaque_code):
        return Binary("opaque", unread="it is a packed form of GPU code that is not opened")
    if head.startswith(tuple(_WRAPPERS)):
        kind = next(kind for magic, kind in _WRAPPERS.items() if head.startswith(magic))
        found = sweep(cursor, size)
        return Binary(kind, found.bundles(), frozenset(found.bare))
    if IS_INDEX.search(path):
        return read_index(path, size, cursor)
    if _SETTINGS.search(path) or any(matches(path, rule.headers) for rule in rules().allow_lists):
        if size > TEXT_BYTES:
            raise LimitError(f"it has {size:,} bytes")
        return cursor.take(size)
    if size == 0 and LIBRARY_NAME.search(path):
        return Binary("opaque", is_empty=True)
    if _BINARY_NAME.search(path) and not _is_harmless(path, head):
        raise DamageError("it is not the binary that its name says" if size else "it is empty")
    return None


def _is_harmless(path: str, head: bytes) -> bool:
    """Tell whether it is a linker script, a manual page or another system's library."""
    if head.startswith(_OTHER_SYSTEMS):
        return True
    if not (LIBRARY_NAME.search(path) and _TEXT.fullmatch(head)):
        return False
    return bool(_STANDS_FOR_LIBRARY.search(head)) or not _SURELY_LIBRARY.match(path)


def _markers(path: str) -> tuple[str, ...]:
    marked: tuple[Tensile | AllowList, ...] = (rules().tensile, *rules().allow_lists)
    return tuple(rule.marker for rule in marked if matches(path, rule.files))


def _host_binary(path: str, elf: Elf, found: Sweep) -> Binary:
    elf.load_tables()
    loadable = bool(elf.segments) and elf.type != _elf.ET_REL
    return Binary(
        "library" if loadable else "static",
        found.bundles(),
        frozenset(() if matches(path, rules().chooses_own_code) else found.bare),
        linkage=elf.linkage() if loadable else None,
        unread=unread_code(elf, found),
        emptied=emptied_bundles(elf, found),
        markers=frozenset(found.markers),
        cpu_features=_cpu.needed_features(path, elf),
    )
