import shlex
from typing import Any

import click

from rocmbuild._paths import user_path
from rocmbuild._text import format_size
from rocmbuild.build import ExtendOptions, extend
from rocmbuild.catalog import load_catalog
from rocmbuild.cli._build_options import mirror_option, network_option
from rocmbuild.cli._image import choose_image
from rocmbuild.cli._options import from_options, output_options
from rocmbuild.cli._output import print_json, say
from rocmbuild.cli._progress import Progress
from rocmbuild.cli._select import select_options


@click.command("extend")
@click.argument("image", required=False)
@select_options
@click.option("--tag", "-t", required=True, metavar="NAME", help="The new image's name.")
@click.option("--pip", multiple=True, metavar="REQUIREMENT", help="Install this with pip.")
@click.option("--requirements", "-r", multiple=True, metavar="FILE", help="Or all that this lists.")
@click.option("--project", metavar="DIR", help="Or all that the project in this folder requires.")
@click.option("--skip", multiple=True, metavar="NAME", help="Leave out this requirement.")
@click.option("--keep", multiple=True, metavar="NAME", help="Accept this package if a check fails.")
@click.option("--apt", multiple=True, metavar="PACKAGE", help="Install this with apt, before pip.")
@click.option("--dev", is_flag=True, help="Add compilers, headers and git, to build extensions.")
@network_option
@mirror_option
@output_options
def command(image: str | None, tag: str, as_json: bool, **options: Any) -> None:
    """Make your own image on top of a build, which stays as it is."""
    additions = from_options(ExtendOptions, options)
    choice = choose_image(image, options)
    choice.inspect()
    with Progress() as progress:
        made = extend(choice.name, tag, additions, progress, load_catalog(options["recipes"]))
    if as_json:
        print_json(made)
    else:
        say(f"image  {made.image}  {format_size(made.image_size)}")
        enter = (
            f"cd {shlex.quote(str(user_path(additions.project)))} && " if additions.project else ""
        )
        say(f"Next: {enter}rocmbuild run {made.image}")
