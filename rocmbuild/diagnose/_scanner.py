"""Find where each pattern occurs, in one pass and in flat memory.

RE2 tries all the patterns at once in linear time; only those that it names are then searched for.
"""

import re
from collections.abc import Iterable, Iterator
from dataclasses import dataclass, field
from functools import cache
from itertools import islice
from typing import Any

import re2  # type: ignore[import-untyped]

# A match may run this far into the next window, and sees this much of the one before.
_MARGIN = 4096
_MAX_LINE = 400
_MAX_VALUES = 64
_MAX_MATCHES_PER_WINDOW = 128

_OPTIONS = re2.Options()
_OPTIONS.encoding = re2.Options.Encoding.LATIN1
_OPTIONS.case_sensitive = False
_OPTIONS.max_mem = 32 << 20


@dataclass(frozen=True)
class Hit:
    """A pattern's first line, and each text that its group captured, with its first offset."""

    line_number: int
    line: str
    values: dict[str, int] = field(default_factory=dict)


def _source(pattern: str) -> bytes:
    # A space stands for any white space, because terminals and mail wrap lines.
    return pattern.replace(" ", r"(?:\s+)").encode()


@cache
def _compiled(pattern: str) -> Any:
    return re2.compile(_source(pattern), _OPTIONS)


@cache
def _prefilter(patterns: tuple[str, ...]) -> Any:
    prefilter = re2.Set.SearchSet(_OPTIONS)
    for pattern in patterns:
        # Counting a gap's length multiplies the automaton's states, and a prefilter need not count.
        prefilter.Add(_source(re.sub(r"\.\{0,\d+\}", ".*", pattern)))
    prefilter.Compile()
    return prefilter


def _windows(blocks: Iterable[bytes]) -> Iterator[tuple[bytes, int, int]]:
    """Yield overlapping texts, each with the span in which its own matches begin."""
    text, start = b"", 0
    for block in blocks:
        text += block
        if len(text) > start + 2 * _MARGIN:
            end = len(text) - _MARGIN
            yield text, start, end
            text, start = text[end - _MARGIN :], _MARGIN
    yield text, start, len(text)


def _line_at(text: bytes, start: int, end: int) -> str:
    """Return the line that holds a match, or only the part around it if the line is long."""
    left = max(text.rfind(ending, 0, start) for ending in (b"\n", b"\r")) + 1
    last = start + len(text[start:end].rstrip())
    endings = (text.find(ending, last) for ending in (b"\n", b"\r"))
    right = min((at for at in endings if at >= 0), default=len(text))
    before = after = ""
    if right - left > _MAX_LINE:
        if left < start - _MAX_LINE // 4:
            left, before = start - _MAX_LINE // 4, "..."
        if right > left + _MAX_LINE:
            right, after = left + _MAX_LINE, "..."
    line = re.sub(r"\s*[\r\n]\s*", " ", text[left:right].decode(errors="replace"))
    return before + line.strip() + after


def scan(blocks: Iterable[bytes], patterns: tuple[str, ...]) -> dict[str, Hit]:
    hits: dict[str, Hit] = {}
    lines_before = bytes_before = 0
    for text, start, end in _windows(blocks):
        for index in _prefilter(patterns).Match(text) or ():
            pattern = patterns[index]
            regex = _compiled(pattern)
            if pattern in hits and not (regex.groups and len(hits[pattern].values) < _MAX_VALUES):
                continue
            limit = _MAX_MATCHES_PER_WINDOW if regex.groups else 1
            for found in islice(regex.finditer(text, start), limit):
                if found.start() >= end:
                    break
                if pattern not in hits:
                    number = lines_before + text.count(b"\n", start, found.start()) + 1
                    hits[pattern] = Hit(number, _line_at(text, *found.span()))
                if regex.groups:
                    value = found.group(1)[:_MAX_LINE].decode(errors="replace")
                    offset = bytes_before + found.start() - start
                    hits[pattern].values.setdefault(" ".join(value.lower().split()), offset)
        lines_before += text.count(b"\n", start, end)
        bytes_before += end - start
    return hits
