"""Reads the line with which the software GPU ends a process."""

import re
from dataclasses import dataclass
from pathlib import Path
from typing import Literal

REPORT_NAME = "software-gpu-stop"
_LINE = re.compile(r"rocmbuild-gpu: (failed|inconclusive): (.*)")


@dataclass(frozen=True)
class Stop:
    """``failed`` blames the program. ``inconclusive`` means that the software GPU cannot tell."""

    status: Literal["failed", "inconclusive"]
    message: str


def find_stop(text: str) -> Stop | None:
    """Return the first stop line in a process's output."""
    match = _LINE.search(text)
    if match is None:
        return None
    return Stop("failed" if match[1] == "failed" else "inconclusive", match[2].strip())


def read_stop(report_folder: Path) -> Stop | None:
    """Return the first stop of any process in the container that was attached with this folder."""
    try:
        return find_stop((report_folder / REPORT_NAME).read_text(errors="replace"))
    except FileNotFoundError:
        return None
