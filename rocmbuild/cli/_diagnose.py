import sys
from collections.abc import Iterable
from pathlib import Path

import click

from rocmbuild.catalog import load_catalog
from rocmbuild.cli._options import output_options, setting
from rocmbuild.cli._output import note, print_json, say
from rocmbuild.diagnose import Finding, diagnose


@click.command("diagnose")
@click.argument("file", default="-")
@setting("--recipes", multiple=True, metavar="DIR", help="Add cards and ROCm releases.")
@output_options
def command(file: str, recipes: tuple[str, ...], as_json: bool) -> int:
    """Name the cause in a log, read from FILE or standard input."""
    catalog = load_catalog(recipes) if recipes else None
    if file == "-":
        if sys.stdin.isatty():
            note("Paste the log, then press Ctrl-D.")
        findings = diagnose(sys.stdin.buffer, catalog=catalog)
    else:
        with Path(file).open("rb") as stream:
            findings = diagnose(stream, catalog=catalog)
    if as_json:
        print_json({"schema": 1, "findings": findings})
    else:
        say(in_words(findings) or "The log shows no cause that rocmbuild knows.")
    return int(any(finding.severity != "harmless" for finding in findings))


def in_words(findings: Iterable[Finding], remedies: bool = True) -> str:
    return "\n\n".join(
        f"{finding.severity}: {finding.message} [{finding.id}]\n"
        f"  line {finding.line_number}: {finding.line}"
        + (f"\n  remedy: {finding.remedy}" if remedies else "")
        for finding in findings
    )
