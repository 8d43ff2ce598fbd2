"""Results go to standard output, and everything else to standard error."""

import re
from collections.abc import Sequence

import click
import msgspec

_CONTROL = re.compile(r"[\x00-\x08\x0b-\x1f\x7f-\x9f\ud800-\udfff]")


def _as_text(text: str) -> str:
    """Names from files and registries must not steer the terminal."""
    return _CONTROL.sub(lambda found: ascii(found[0])[1:-1], text)


def say(text: str = "") -> None:
    click.echo(_as_text(text))


def note(text: str) -> None:
    click.echo(_as_text(text), err=True)


def print_json(value: object) -> None:
    import json

    click.echo(json.dumps(msgspec.to_builtins(value, enc_hook=str), indent=2))


def print_table(header: Sequence[str], rows: Sequence[Sequence[str]]) -> None:
    widths = [max(map(len, column)) for column in zip(header, *rows, strict=True)]
    for row in (header, *rows):
        say("  ".join(cell.ljust(width) for cell, width in zip(row, widths, strict=True)).rstrip())
