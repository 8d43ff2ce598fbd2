"""Find GPU code by its magic, wherever it lies, in one pass over a binary."""

from collections import Counter
from contextlib import suppress
from dataclasses import dataclass, field
from typing import NamedTuple

from rocmbuild.audit import _code, _limits
from rocmbuild.audit._code import Bundle, Code, NotCodeError
from rocmbuild.audit._limits import DamageError, LimitError
from rocmbuild.audit._stream import Cursor

_MAGICS = (_code.BUNDLE_MAGIC, _code.COMPRESSED_MAGIC, _code.OBJECT_MAGIC)


class Placed(NamedTuple):
    bundle: Bundle
    end: int
    padded_end: int


@dataclass
class Sweep:
    placed: dict[int, Placed] = field(default_factory=dict)
    rejected: dict[int, str] = field(default_factory=dict)
    """Magics that lead to no bundle. HIP and LLVM hold them as plain strings."""
    bare: set[Code] = field(default_factory=set)
    markers: set[str] = field(default_factory=set)

    def bundles(self) -> Counter[Bundle]:
        return Counter(placed.bundle for placed in self.placed.values())

    def accounts_for(self, start: int, end: int) -> bool:
        """Tell whether a range holds nothing but bundles and padding."""
        position = start
        while position < end:
            if position in self.rejected:
                raise DamageError(self.rejected[position])
            if position not in self.placed:
                return False
            if self.placed[position].end > end:
                raise DamageError("a bundle runs past the end of its section")
            position = self.placed[position].padded_end
        return True


def sweep(cursor: Cursor, size: int, markers: tuple[str, ...] = ()) -> Sweep:
    found = Sweep()
    needles = _MAGICS + tuple(marker.encode() for marker in markers)
    for _ in range(_limits.BUNDLES + 1):
        needle = cursor.find(needles)
        if needle is None:
            return found
        start, bundle = cursor.position, None
        try:
            if needle == _code.BUNDLE_MAGIC:
                bundle = _code.read_bundle(cursor, size - start)
            elif needle == _code.COMPRESSED_MAGIC:
                bundle = _code.read_compressed_bundle(cursor, size - start)
            elif needle != _code.OBJECT_MAGIC:
                found.markers.add(needle.decode())
            elif _code.is_code_object(header := cursor.peek(64)) and header[52:54] == b"\x40\0":
                # A header with no object behind it is a template, as in a compiler.
                with suppress(DamageError):
                    found.bare.add(_code.code_object(header, size - start))
        except NotCodeError as error:
            found.rejected[start] = str(error)
        if bundle is None:
            cursor.skip_to(start + len(needle))
        else:
            end = cursor.position
            cursor.skip_zeros()
            found.placed[start] = Placed(bundle, end, cursor.position)
    raise LimitError(f"it holds over {_limits.BUNDLES:,} bundles and code objects")
