from typing import Any

import click

from rocmbuild._text import format_size
from rocmbuild.build import Options, fetch
from rocmbuild.cli._build_options import input_options
from rocmbuild.cli._options import from_options, output_options
from rocmbuild.cli._output import print_json, say
from rocmbuild.cli._progress import Progress
from rocmbuild.cli._select import resolve_options, select_options, shape_options


@click.command("fetch")
@select_options
@shape_options
@click.option("--out", required=True, metavar="DIR", help="The folder to fill.")
@input_options
@click.option("--smoke/--no-smoke", default=True, help="Add the software GPU, for the smoke test.")
@output_options
def command(as_json: bool, **given: Any) -> None:
    """Gather all that a build downloads, for `build --offline DIR`."""
    resolution = resolve_options(given)
    with Progress() as progress:
        fetched = fetch(resolution, from_options(Options, given), progress)
    if as_json:
        print_json(fetched)
    else:
        say(f"{fetched.folder}: {fetched.files} files, {format_size(fetched.size)}")
        say(f"Build {fetched.plan.name} from it with the same options and --offline.")
