"""Limit how much the audit reads, and report input that is damaged or too large."""

from collections.abc import Iterator
from contextlib import contextmanager

from rocmbuild._text import format_size
from rocmbuild.errors import InputError

FILE_BYTES = 32 * 10**9
FILES = 1_000_000
ARCHIVE_RATIO = 500
ARCHIVE_FREE_BYTES = 4 * 10**9
BUNDLE_RATIO = 1000
BUNDLE_FREE_BYTES = 10**6
WINDOW_BYTES = 1 << 27
BUNDLES = 100_000
BUNDLE_ENTRIES = 1024
TABLE_BYTES = 32 * 10**6
TEXT_BYTES = 16 * 10**6
NAME_BYTES = 4096
REREADS = 32


class DamageError(Exception):
    """Is raised by the parsers, which do not know the name of what they read."""

    id = "damaged-file"
    verdict = "is truncated or corrupt"
    remedy = "Download or build it again."

    def named(self, name: str) -> InputError:
        return InputError(self.id, f"{name} {self.verdict}: {self}.", self.remedy)


class LimitError(DamageError):
    id = "oversized-file"
    verdict = "is beyond the audit's limits"
    remedy = "If you trust it, unpack it and audit its parts one by one."


@contextmanager
def naming(name: str) -> Iterator[None]:
    try:
        yield
    except DamageError as damage:
        raise damage.named(name) from None


class Budget:
    """Counts an archive's members against the limits, before each is read."""

    def __init__(self, packed_size: int | None = None) -> None:
        self._allowed = packed_size and max(ARCHIVE_FREE_BYTES, packed_size * ARCHIVE_RATIO)
        self._bytes = self._files = self._rereads = 0

    def admit(self, name: str, size: int) -> None:
        self._files += 1
        self._bytes += size
        if self._files > FILES:
            raise LimitError(f"it holds over {FILES:,} files")
        if len(name) > NAME_BYTES:
            raise LimitError(f"a name in it is over {NAME_BYTES} bytes long")
        if size > FILE_BYTES:
            raise LimitError(f"{name} is over {format_size(FILE_BYTES)}")
        if self._allowed and self._bytes > self._allowed:
            raise LimitError(f"with {name} it expands to over {format_size(self._allowed)}")

    def reread(self) -> None:
        self._rereads += 1
        if self._rereads > REREADS:
            raise LimitError(f"the archive would have to be read over {REREADS} times")
