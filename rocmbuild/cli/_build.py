from typing import Any

import click

from rocmbuild._text import size_in_words
from rocmbuild.build import build
from rocmbuild.build._smoke import smoke_on_host
from rocmbuild.cli._build_options import build_options, options_from
from rocmbuild.cli._options import output_options
from rocmbuild.cli._output import note, print_json, say
from rocmbuild.cli._progress import Progress
from rocmbuild.cli._select import resolve_options, select_options, shape_options
from rocmbuild.plan._evidence import IN_WORDS
from rocmbuild.records import Record


@click.command("build")
@select_options
@shape_options
@build_options
@click.option("--smoke/--no-smoke", default=True, help="Test the image if the card is here.")
@output_options
def command(smoke: bool, as_json: bool, **options: Any) -> None:
    """Build the wheels and the image, audit them, and write the record."""
    resolution = resolve_options(options)
    plan = resolution.plan
    note(f"Building {plan.name}\nEvidence so far: {plan.evidence} ({IN_WORDS[plan.evidence]})")
    for warning in plan.warnings:
        note(f"warning: {warning}")
    with Progress() as progress:
        record = build(resolution, options_from(options), progress)
        if smoke:
            record = smoke_on_host(record, progress)
    if as_json:
        print_json(record)
    else:
        _print_record(record)


def _print_record(record: Record) -> None:
    if record.image:
        say(f"image     {record.image}  {size_in_words(record.image_size or 0)}")
    for label, artifacts in (("wheel", record.wheels), ("library", record.libraries)):
        for artifact in artifacts:
            say(f"{label:<9} {artifact.path}  {size_in_words(artifact.size)}")
            say(f"          sha256 {artifact.sha256}")
    say(f"record    {record.folder}/record.json")
    say(f"log       {record.log}")
    say(f"evidence  {record.evidence}: {IN_WORDS[record.evidence]}")
    for card, version in record.plan.overrides.items():
        say(f"{card} needs HSA_OVERRIDE_GFX_VERSION={version}; `rocmbuild run` sets it.")
