"""Define the options that say how a build is carried out."""

import re

import click

from rocmbuild.cli._options import combined, setting
from rocmbuild.cli._registry import registry_option


def shard_of(
    context: click.Context, option: click.Parameter, text: str | None
) -> tuple[int, int] | None:
    if text is None:
        return None
    if not (found := re.fullmatch(r"([0-9]{1,6}) */ *([0-9]{1,6})", text.strip())):
        raise click.BadParameter("write it like 2/4.")
    return int(found[1]), int(found[2])


mirror_option = setting(
    "--mirror",
    "mirrors",
    multiple=True,
    metavar="FROM=TO",
    help="Download from TO instead of FROM: an address's start, pypi or conda-forge.",
)
network_option = setting(
    "--network", metavar="NAME", help="Docker's network for the build, such as host."
)

# Those that `fetch` has too.
input_options = combined(
    setting("--base-image", metavar="IMAGE", help="Start from this image instead of the recipe's."),
    mirror_option,
    click.option(
        "--min-disk",
        "min_disk_gb",
        type=click.FloatRange(0),
        metavar="GB",
        help="Free space to insist on. Default: the recipes' estimate.",
    ),
    click.option(
        "--rehearsal",
        is_flag=True,
        help="Declare that the inputs are stand-ins, not the real ones.",
    ),
)

build_options = combined(
    setting("--out", default="dist", metavar="DIR", help="Where results go. Default: dist."),
    setting(
        "--jobs",
        "-j",
        type=click.IntRange(1),
        help="Parallel compiles. Default: what memory allows.",
    ),
    input_options,
    network_option,
    click.option("--refresh", is_flag=True, help="Resolve tags, base image and packages anew."),
    click.option("--builder", metavar="NAME", help="Use this buildx builder."),
    setting(
        "--compiler-cache",
        metavar="DIR|registry=ADDRESS",
        help="Take the compiler cache from there, and save it there.",
    ),
    click.option(
        "--compile-shard",
        metavar="I/N",
        callback=shard_of,
        help="Only compile this share into --compiler-cache.",
    ),
    click.option("--cache-from", multiple=True, metavar="SPEC", help="As for `docker build`."),
    click.option("--cache-to", multiple=True, metavar="SPEC", help="As for `docker build`."),
    registry_option,
    click.option(
        "--smoke/--no-smoke",
        default=True,
        help="Test the image on its card, or on the software GPU where the card is absent.",
    ),
)
