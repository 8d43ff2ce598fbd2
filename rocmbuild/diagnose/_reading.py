"""Turn a saved or pasted log into blocks of plain UTF-8, with its line feeds intact."""

import codecs
import re
from collections.abc import Iterator
from itertools import chain
from typing import BinaryIO

from rocmbuild.errors import InputError

BLOCK = 1 << 20
_MAX_HELD = 4096
_ARCHIVES = {
    b"\x1f\x8b": "zcat",
    b"BZh9": "bzcat",
    b"\xfd7zXZ": "xzcat",
    b"\x28\xb5\x2f\xfd": "zstdcat",
    b"PK\x03\x04": "funzip",
}
_BOMS = {
    "utf-32": (codecs.BOM_UTF32_LE, codecs.BOM_UTF32_BE),
    "utf-16": (codecs.BOM_UTF16_LE, codecs.BOM_UTF16_BE),
}
# The escape character, and what pagers, JSON, syslog and web pages make of it.
_SPELLED_ESCAPES = ("^[", r"\u001b", r"\x1b", r"\033", "#033", "␛", "\ufffd")
_ESCAPE = re.compile(rb"\x1b(?:\[[0-9;:?]{0,40}[A-Za-z]|\(B)")


def _decoded_blocks(stream: BinaryIO) -> Iterator[bytes]:
    blocks = iter(lambda: stream.read(BLOCK), b"")
    first = next(blocks, b"")
    for magic, tool in _ARCHIVES.items():
        if first.startswith(magic):
            raise InputError(
                "compressed-log",
                "The log is compressed.",
                f"Unpack it on the way: `{tool} FILE | rocmbuild diagnose`.",
            )
    encoding = next((name for name, marks in _BOMS.items() if first.startswith(marks)), None)
    decoder = codecs.getincrementaldecoder(encoding)("replace") if encoding else None
    for block in chain([first.removeprefix(codecs.BOM_UTF8)], blocks):
        # Without its zeros, unmarked UTF-16 is readable too, even appended to a UTF-8 file.
        yield decoder.decode(block).encode() if decoder else block.replace(b"\0", b"")


def _plain(text: bytes) -> bytes:
    for spelling in map(str.encode, _SPELLED_ESCAPES):
        # Looking for one byte is many times faster than looking for several.
        if spelling[:1] in text and b"[" in text:
            text = text.replace(spelling + b"[", b"\x1b[")
    if b"\x1b" in text:
        text = _ESCAPE.sub(b"", text)
    return text if text.isascii() else text.replace("\N{NO-BREAK SPACE}".encode(), b" ")


def plain_blocks(stream: BinaryIO) -> Iterator[bytes]:
    held = b""
    for block in _decoded_blocks(stream):
        text = held + block
        # No escape holds a space or a line feed, so a cut after one leaves each whole.
        start = max(len(text) - _MAX_HELD, 0)
        cut = max(text.rfind(b" ", start), text.rfind(b"\n", start)) + 1 or start
        held = text[cut:]
        yield _plain(text[:cut])
    yield _plain(held) + b"\n"
