"""Format, escape and decode text for messages."""

import codecs
import difflib
import re
from collections.abc import Iterable

_UNPRINTABLE = re.compile(
    r"[\x00-\x08\x0b-\x1f\x7f-\x9f\u2028\u2029"  # controls, but for tab and newline
    r"\u061c\u200e\u200f\u202a-\u202e\u2066-\u2069"  # these reorder what is shown
    r"\u200b\u2060-\u2064\ufeff\U000e0000-\U000e007f"  # these are invisible
    r"\ud800-\udfff]"  # bytes of a file name that were not UTF-8
)
# GitHub Actions obeys "::name::" at the start of a line. It also obeys "##[name]" anywhere in one,
# as Azure Pipelines does "##vso[name]" and TeamCity "##teamcity[name]".
_LINE_COMMAND = re.compile(r"^([^\S\n]*):(?=:)", re.MULTILINE)
_INLINE_COMMAND = re.compile(r"#(?=#(?:vso|teamcity)?\[)", re.IGNORECASE)


def printable(text: str) -> str:
    """Return ``text``, with all that could steer a terminal or a CI log written as escapes
    (``\x1b``)."""
    text = _UNPRINTABLE.sub(lambda found: ascii(found[0])[1:-1], text)
    return _INLINE_COMMAND.sub(r"\\x23", _LINE_COMMAND.sub(r"\1\\x3a", text))


def printable_line(text: str) -> str:
    """Escape like ``printable``, for a name or a cell that must not start a line of its own."""
    return printable(text.replace("\n", "\\n").replace("\t", "\\t"))


def printable_json(encoded: str) -> str:
    """Return JSON in ASCII, with the same value, that holds no command to a CI log."""
    return _INLINE_COMMAND.sub(r"\\u0023", encoded)


def quoted(value: str) -> str:
    """Return a user's value for an error message, or "this value" where it could hold a
    password."""
    return "this value" if "@" in value or "://" in value else repr(value[:80])


def spelling_hint(word: str, choices: Iterable[str]) -> str:
    """Return a question such as " Did you mean 'x'?", or nothing when no choice is close."""
    close = difflib.get_close_matches(word.lower(), list(choices), n=1)
    return f" Did you mean '{close[0]}'?" if close else ""


def format_size(size: float) -> str:
    for unit, scale in (("GB", 1e9), ("MB", 1e6), ("kB", 1e3)):
        if size >= scale:
            return f"{size / scale:.1f} {unit}"
    return f"{size:.0f} B"


def parse_size(text: str) -> int:
    """Parse Docker's ``5.87GB`` or ``20GiB``."""
    found = re.fullmatch(r"([\d.]+) *([kmgt]?)(i?)b?", text.strip().lower())
    if found is None:
        raise ValueError(f"{text!r} is not a size")
    power = "_kmgt".index(found[2] or "_")
    return int(float(found[1]) * (1024 if found[3] else 1000) ** power)


def format_duration(seconds: float) -> str:
    minutes, rest = divmod(int(seconds), 60)
    hours, minutes = divmod(minutes, 60)
    return f"{hours}:{minutes:02}:{rest:02}" if hours else f"{minutes}:{rest:02}"


def decode(content: bytes) -> str:
    """Decode text as editors save it: UTF-8 or marked UTF-16, with any line ends."""
    wide = content.startswith((codecs.BOM_UTF16_LE, codecs.BOM_UTF16_BE))
    text = content.decode("utf-16" if wide else "utf-8-sig")
    return text.replace("\r\n", "\n").replace("\r", "\n")
