"""Decompress in bounded steps."""

import bz2
import lzma
import sys
from collections.abc import Callable
from typing import Any

from isal import igzip_lib

from rocmbuild.audit._limits import WINDOW_BYTES, DamageError
from rocmbuild.audit._stream import CHUNK, Chunks, Cursor

if sys.version_info >= (3, 14):
    from compression import zstd
else:
    from backports import zstd

_STEP = 1 << 16
_ERRORS: tuple[Any, ...] = (igzip_lib.IsalError, lzma.LZMAError, zstd.ZstdError, OSError)
_DECOMPRESSORS: dict[str, Callable[[], Any]] = {
    "deflate": lambda: igzip_lib.IgzipDecompressor(igzip_lib.DECOMP_DEFLATE),
    "zlib": lambda: igzip_lib.IgzipDecompressor(igzip_lib.DECOMP_ZLIB),
    "gzip": lambda: igzip_lib.IgzipDecompressor(igzip_lib.DECOMP_GZIP),
    "bzip2": bz2.BZ2Decompressor,
    "xz": lambda: lzma.LZMADecompressor(memlimit=WINDOW_BYTES + (1 << 20)),
    "zstd": zstd.ZstdDecompressor,
}
_MAGICS = {
    b"\x1f\x8b\x08": "gzip",
    b"BZh": "bzip2",
    b"\xfd7zXZ\0": "xz",
    b"\x28\xb5\x2f\xfd": "zstd",
}


def method_of(head: bytes) -> str | None:
    if head[1:4] == b"\x2a\x4d\x18" and head[0] >> 4 == 5:
        return "zstd"  # A skippable frame, as parallel compressors write first.
    return next((method for magic, method in _MAGICS.items() if head.startswith(magic)), None)


def expand(source: Cursor, method: str) -> Chunks:
    """Decompress one stream, and leave ``source`` just past its end."""
    decompressor = _DECOMPRESSORS[method]()
    fed = b""
    while not decompressor.eof:
        data = b""
        if decompressor.needs_input:
            source.position += len(fed)
            data = fed = source.peek(_STEP)
        try:
            chunk = decompressor.decompress(data, CHUNK)
        except _ERRORS as error:
            raise DamageError(f"its {method} data cannot be decompressed ({error})") from None
        if not (chunk or fed or decompressor.eof):
            raise DamageError(f"its {method} data ends too early")
        yield chunk
    source.position += max(0, len(fed) - len(decompressor.unused_data))


def unwrapped(source: Cursor) -> Cursor:
    """Return the plain data of a file that may be compressed, in one stream or in several."""

    def streams() -> Chunks:
        while method := method_of(source.peek(6)):
            yield from expand(source, method)
            source.skip_zeros()

    return Cursor(streams()) if method_of(source.peek(6)) else source
