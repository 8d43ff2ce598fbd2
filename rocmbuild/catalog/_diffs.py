"""Read a user's or a fix's diff, keeping every byte of what it changes."""

import codecs
import re
from pathlib import Path

from rocmbuild import _yaml
from rocmbuild.payload.build import diffs

MAX_DIFF_BYTES = 16 << 20


def read_diff(path: Path) -> str:
    """Return the diff as ``Change.diff`` holds it. Whether it fits is known only beside the
    source."""
    diff = _normalize(path, _yaml.read_bytes(path, MAX_DIFF_BYTES))
    if missing := diffs.omission(diff):
        line = diff.count(b"\n", 0, diff.rindex(missing.line)) + 1
        change = missing.line.decode(errors="replace")
        raise _yaml.file_error(
            path, line, f"the diff does not hold this change: {change}", missing.remedy
        )
    if not diffs.is_diff(diff):
        remedy = "Make it with `git diff --no-color` or `diff -u`."
        raise _yaml.file_error(path, 1, "this is not a unified diff.", remedy)
    return diff.decode(errors="surrogateescape")


def _normalize(path: Path, diff: bytes) -> bytes:
    """Undo what saving it on another system did to the whole file."""
    if diff.startswith((codecs.BOM_UTF16_LE, codecs.BOM_UTF16_BE)):
        diff = _yaml.read_text(path, MAX_DIFF_BYTES).encode()
    diff = diff.removeprefix(codecs.BOM_UTF8)
    if b"\n" not in diff:
        diff = diff.replace(b"\r", b"\n")
    # Neither git nor diff ends a header so. Any other CR belongs to the file that is patched.
    header = re.search(rb"^(?:diff --git|\+\+\+) .*", diff, re.MULTILINE)
    if header and header[0].endswith(b"\r"):
        diff = diff.replace(b"\r\n", b"\n")
    return diff if diff.endswith(b"\n") else diff + b"\n"
