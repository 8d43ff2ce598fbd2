"""Small helpers for the words of messages."""

import codecs
import re
from collections.abc import Iterable


def spelling_hint(word: str, choices: Iterable[str]) -> str:
    """A question such as " Did you mean 'x'?", or nothing when no choice is close."""
    import difflib

    close = difflib.get_close_matches(word.lower(), list(choices), n=1)
    return f" Did you mean '{close[0]}'?" if close else ""


def size_in_words(size: float) -> str:
    for unit, scale in (("GB", 1e9), ("MB", 1e6), ("kB", 1e3)):
        if size >= scale:
            return f"{size / scale:.1f} {unit}"
    return f"{size:.0f} B"


def size_from_words(text: str) -> int:
    """Docker's ``5.87GB`` or ``20GiB``."""
    found = re.fullmatch(r"([\d.]+) *([kmgt]?)(i?)b?", text.strip().lower())
    if found is None:
        raise ValueError(f"{text!r} is not a size")
    power = "_kmgt".index(found[2] or "_")
    return int(float(found[1]) * (1024 if found[3] else 1000) ** power)


def time_in_words(seconds: float) -> str:
    minutes, rest = divmod(int(seconds), 60)
    hours, minutes = divmod(minutes, 60)
    return f"{hours}:{minutes:02}:{rest:02}" if hours else f"{minutes}:{rest:02}"


def decode(content: bytes) -> str:
    """Text as editors save it: UTF-8 or marked UTF-16, with any line ends."""
    wide = content.startswith((codecs.BOM_UTF16_LE, codecs.BOM_UTF16_BE))
    text = content.decode("utf-16" if wide else "utf-8-sig")
    return text.replace("\r\n", "\n").replace("\r", "\n")
