"""Writes and reads the report that a card's owner sends: Markdown around one block of JSON."""

import json
import re
from typing import Literal

import msgspec

from rocmbuild._text import decode, printable_json, printable_line
from rocmbuild.errors import InputError
from rocmbuild.records._smoke import SmokeResult

_START = re.compile(r'\{\s*"rocmbuild_report"')


class ReportedImage(msgspec.Struct, frozen=True, kw_only=True):
    """Describes the tested image. ``extended`` is true for one that `extend` made."""

    id: str
    digest: str
    rocm: str
    framework: str
    framework_version: str
    python: str
    gfx: tuple[str, ...]
    extended: bool


class ReportedHost(msgspec.Struct, frozen=True, kw_only=True):
    system: str | None
    kernel: str
    engine: str | None
    cards: tuple[str, ...] = ()


class SmokeReport(msgspec.Struct, frozen=True, kw_only=True):
    """Holds a report. ``rocmbuild_report`` is its format, and ``image`` is None if none ran."""

    rocmbuild_report: Literal[1]
    rocmbuild: str
    image: ReportedImage | None
    host: ReportedHost
    results: tuple[SmokeResult, ...]


def format_report(report: SmokeReport) -> str:
    """Return the text of an issue."""
    image, host = report.image, report.host
    software = report.results[0].framework or "rocmbuild"
    rows = []
    if image:
        software = f"{image.framework} {image.framework_version} (ROCm {image.rocm})"
        kind = "Extended image" if image.extended else "Image"
        rows.append((kind, f"{software} for {', '.join(image.gfx)}, digest {image.digest[:12]}"))
    rows.append(
        ("Host", ", ".join(filter(None, (host.system, f"Linux {host.kernel}", host.engine))))
    )
    rows += [("Card", card) for card in host.cards]
    rows += [(f"On {_device(run)}", f"{run.status}: {run.message}") for run in report.results]
    outcomes = ", ".join(f"{result.status} on {_device(result)}" for result in report.results)
    data = printable_json(json.dumps(msgspec.to_builtins(report), indent=1))
    return "\n".join(
        [
            f"## {_escape(f'{software}: {outcomes}')}\n",
            *(f"- **{_escape(name)}:** {_escape(value)}" for name, value in rows),
            f"\n<details><summary>All results</summary>\n\n```json\n{data}\n```\n\n</details>",
        ]
    )


def _device(result: SmokeResult) -> str:
    if result.card:
        return f"{result.card.name} ({result.card.gfx})"
    return f"the software GPU ({result.emulated_gfx})" if result.emulated_gfx else "this machine"


def _escape(text: str) -> str:
    return re.sub(r'[\\`*_\[\]<>&"#]', r"\\\g<0>", printable_line(text))


def read_report(content: bytes, name: str) -> SmokeReport:
    """Read the report in a saved file or an issue's body. This does not show that it is true."""
    try:
        text = decode(content)
        starts = [found.start() for found in _START.finditer(text)]
        if len(starts) != 1:
            raise ValueError(f"it holds {len(starts)} reports")
        return msgspec.convert(json.JSONDecoder().raw_decode(text, starts[0])[0], SmokeReport)
    except (ValueError, RecursionError, msgspec.ValidationError) as error:
        raise InputError(
            "bad-report",
            f"Cannot read {name} as one report of `rocmbuild smoke --report`: {error}.",
            "Save each report whole, with its block of JSON, in a file of its own.",
        ) from error
