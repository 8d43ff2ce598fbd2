"""Read forwards through data that may be too large to hold and too costly to rewind."""

import os
import re
from collections import deque
from collections.abc import Callable, Iterable, Iterator
from contextlib import AbstractContextManager, ExitStack

import stringzilla  # type: ignore[import-not-found, import-untyped, unused-ignore]

from rocmbuild.audit._limits import DamageError

CHUNK = 1 << 19
_NOT_ZERO = re.compile(rb"[^\0]")
_ZEROS = bytes(4096)

Chunks = Iterator[bytes]
Reopen = Callable[[], AbstractContextManager["Cursor"]]


class Cursor:
    """Keeps a position in a run of chunks. It only moves forwards."""

    def __init__(self, chunks: Iterable[bytes]) -> None:
        self._chunks = iter(chunks)
        self._buffer = b""
        self._base = 0
        self._searched: dict[bytes, int] = {}
        self.position = 0

    def _next_chunk(self) -> bytes:
        return next(filter(None, self._chunks), b"")

    def _fill(self, size: int) -> int:
        """Buffer ``size`` bytes if there are so many; return the position's index in the buffer."""
        index = self.position - self._base
        held = len(self._buffer) - index
        if held >= size:
            return index
        parts = [self._buffer[index:]] if held else []
        while held < size and (chunk := self._next_chunk()):
            parts.append(chunk)
            held += len(chunk)
        self._buffer, self._base = b"".join(parts), self.position
        return 0

    def peek(self, size: int) -> bytes:
        index = self._fill(size)
        return self._buffer[index : index + size]

    def take(self, size: int) -> bytes:
        data = self.peek(size)
        if len(data) < size:
            raise DamageError("it ends too early")
        self.position += size
        return data

    def read(self, limit: int = CHUNK) -> bytes:
        """Return up to ``limit`` bytes, and none only at the end."""
        index = self._fill(1)
        data = self._buffer[index : index + limit]
        self.position += len(data)
        return data

    def chunks(self, size: int) -> Chunks:
        """Yield exactly the next ``size`` bytes."""
        while size:
            if not (chunk := self.read(min(size, CHUNK))):
                raise DamageError("it ends too early")
            size -= len(chunk)
            yield chunk

    def skip_to(self, offset: int) -> None:
        while offset > (end := self._base + len(self._buffer)):
            self._buffer, self._base = self._next_chunk(), end
            self.position = end
            if not self._buffer:
                raise DamageError("it ends too early")
        self.position = max(self.position, offset)

    def skip_zeros(self) -> None:
        while (block := self.peek(len(_ZEROS))) == _ZEROS:
            self.position += len(block)
        found = _NOT_ZERO.search(block)
        self.position += found.start() if found else len(block)

    def find(self, needles: tuple[bytes, ...]) -> bytes | None:
        """Move to the nearest of the needles and return it."""
        longest = max(map(len, needles))
        while True:
            index = self._fill(2 * longest)
            hits = []
            for needle in needles:
                start = max(index, self._searched.get(needle, 0) - self._base)
                # With SIMD this is up to eight times as fast as bytes.find.
                hit = stringzilla.find(self._buffer, needle, start)
                if hit >= 0:
                    hits.append((hit, needle))
                clear = hit if hit >= 0 else len(self._buffer) - len(needle) + 1
                self._searched[needle] = self._base + clear
            if hits:
                hit, needle = min(hits)
                self.position = self._base + hit
                return needle
            if len(self._buffer) - index < 2 * longest:
                return None
            self.position = self._base + len(self._buffer) - longest + 1

    def drain(self) -> None:
        """Read to the end, which is where checksums are tested."""
        while self.read():
            pass


class FileCursor(Cursor):
    """Reads an open file, and skips without reading."""

    def __init__(self, descriptor: int) -> None:
        super().__init__(())
        self._descriptor = descriptor
        self._size = os.fstat(descriptor).st_size
        self._offset = 0

    def _next_chunk(self) -> bytes:
        # Most files are dismissed on their first bytes.
        chunk = os.pread(self._descriptor, CHUNK if self._offset else 4096, self._offset)
        self._offset += len(chunk)
        return chunk

    def skip_to(self, offset: int) -> None:
        if self._offset < offset <= self._size:
            self._buffer, self._base, self._offset = b"", offset, offset
        super().skip_to(offset)


class Lookback:
    """Gives random access to a stream that has gone by.

    An ELF file's tables point backwards. They nearly always lie near its start, near its end or
    at places that its header gives, so those parts are kept; anything else is read a second time.
    """

    TAIL = 8 << 20

    def __init__(self, reopen: Reopen, head: int = 0) -> None:
        self._reopen = reopen
        self._wanted = [(0, head)]
        self._kept: dict[int, bytes] = {}
        self._tail: deque[tuple[int, bytes]] = deque()
        self._second: Cursor | None = None
        self._stack = ExitStack()

    def keep(self, start: int, end: int) -> None:
        self._wanted.append((start, end))

    def watch(self, chunks: Chunks) -> Chunks:
        offset = 0
        for chunk in chunks:
            self._tail.append((offset, chunk))
            offset += len(chunk)
            while self._tail and offset - self._tail[0][0] > self.TAIL:
                at, old = self._tail.popleft()
                if any(start < at + len(old) and at < end for start, end in self._wanted):
                    self._kept[at] = old
            yield chunk

    def read(self, offset: int, size: int) -> bytes:
        parts, position, end = [], offset, offset + size
        for at, chunk in (*self._kept.items(), *self._tail):
            if at <= position < min(end, at + len(chunk)):
                parts.append(chunk[position - at : end - at])
                position += len(parts[-1])
        if position == end:
            return b"".join(parts)
        if self._second is None or self._second.position > offset:
            self.close()
            self._second = self._stack.enter_context(self._reopen())
        self._second.skip_to(offset)
        if len(data := self._second.peek(size)) < size:
            raise DamageError("it ends too early")
        return data

    def close(self) -> None:
        self._second = None
        self._stack.close()
