"""Print results to standard output, and everything else to standard error.

Names and messages from wheels, logs and registries pass through here, so all of it is escaped.
"""

import json
import shutil
import textwrap
from collections.abc import Sequence
from itertools import zip_longest

import click
import msgspec

from rocmbuild._text import printable, printable_json, printable_line

_GAP = "  "
_NARROWEST = 20


def say(text: str = "") -> None:
    click.echo(printable(text))


def note(text: str) -> None:
    click.echo(printable(text), err=True)


def open_fold(title: str) -> None:
    """Start a group of lines that GitHub Actions shows folded."""
    click.echo(f"::group::{printable_line(title).replace('%', '%25')}", err=True)


def close_fold() -> None:
    click.echo("::endgroup::", err=True)


def print_json(value: object) -> None:
    click.echo(printable_json(json.dumps(msgspec.to_builtins(value, enc_hook=str), indent=2)))


def _wrapped(text: str, width: int) -> list[str]:
    return textwrap.wrap(text, width, break_long_words=False, break_on_hyphens=False) or [""]


def say_wrapped(text: str, label: str = "") -> None:
    """Print text within the terminal's width, in a column to the right of the ``label``."""
    width = max(shutil.get_terminal_size().columns - len(label), _NARROWEST)
    for line in _wrapped(printable_line(text), width):
        say(f"{label}{line}".rstrip())
        label = " " * len(label)


def print_table(header: Sequence[str], rows: Sequence[Sequence[str]]) -> None:
    """Print a table whose cells wrap to fit the terminal, and no word is broken. Where the longest
    words do not fit side by side, each row becomes a list."""
    lines = [[printable_line(cell) for cell in row] for row in (header, *rows)]
    widths = _column_widths(list(zip(*lines, strict=True)))
    if widths is None:
        indent = max(map(len, header[1:])) + 1
        for first, *others in lines[1:]:
            say_wrapped(first)
            for title, cell in zip(header[1:], others, strict=True):
                if cell:
                    say_wrapped(cell, f"  {title.lower():<{indent}} ")
        return
    for row in lines:
        for parts in zip_longest(*map(_wrapped, row, widths), fillvalue=""):
            say(_GAP.join(map(str.ljust, parts, widths)).rstrip())


def _column_widths(columns: list[tuple[str, ...]]) -> list[int] | None:
    """Return widths that fit, narrowing first the column that has the most to spare."""
    room = shutil.get_terminal_size().columns - len(_GAP) * (len(columns) - 1)
    widths = [max(1, *map(len, column)) for column in columns]
    least = [max(map(len, " ".join(column).split()), default=1) for column in columns]
    if sum(least) > room:
        return None
    while sum(widths) > room:
        widths[max(range(len(widths)), key=lambda at: widths[at] - least[at])] -= 1
    return widths
