from typing import Any

import click

from rocmbuild.build import Options, build
from rocmbuild.build._smoke import smoke_on_host
from rocmbuild.cli._build_options import build_options, options_from
from rocmbuild.cli._options import output_options
from rocmbuild.cli._output import note, print_json
from rocmbuild.cli._progress import Progress
from rocmbuild.cli._registry import print_record, registry_option
from rocmbuild.cli._select import resolve_options, select_options, shape_options
from rocmbuild.plan import Resolution
from rocmbuild.plan._evidence import IN_WORDS
from rocmbuild.records import Record


@click.command("build")
@select_options
@shape_options
@build_options
@registry_option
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
        how = options_from(options)
        record = _without_compiling(resolution, how, options["registry"], progress)
        record = record or build(resolution, how, progress)
        if smoke:
            record = smoke_on_host(record, progress)
    if as_json:
        print_json(record)
    else:
        print_record(record)


def _without_compiling(
    resolution: Resolution, options: Options, address: str | None, progress: Progress
) -> Record | None:
    if not address:
        return None

    from rocmbuild.publish import Registry
    from rocmbuild.publish._obtain import obtain

    with Registry(address, reporter=progress) as registry:
        return obtain(resolution, options, registry)
