"""Defines the options that choose a build, and turns them into a plan."""

from collections.abc import Callable, Iterable
from dataclasses import replace
from typing import Any

import click

from rocmbuild.catalog import Catalog, load_catalog
from rocmbuild.cli._options import combined, from_options, setting, typed
from rocmbuild.cli._output import note
from rocmbuild.plan import Request, Resolution, resolve


def _completer(names: Callable[[Catalog], Iterable[str]]) -> Callable[..., list[str]]:
    def complete(context: click.Context, option: click.Parameter, start: str) -> list[str]:
        return sorted(name for name in names(load_catalog()) if name.startswith(start))

    return complete


select_options = combined(
    setting(
        "--rocm",
        metavar="VERSION",
        help="ROCm release, such as 3.5 or 5.7-debian.",
        shell_complete=_completer(lambda catalog: catalog.rocm),
    ),
    setting(
        "--gfx",
        multiple=True,
        metavar="TARGETS",
        help="Targets or cards, such as gfx803 or 'RX 580'. Default: this machine's GPU.",
        shell_complete=_completer(lambda catalog: catalog.gpus.gpus),
    ),
    setting(
        "--framework",
        metavar="NAME[==VERSION]",
        help="Such as cupy or tensorflow==2.2.",
        shell_complete=_completer(lambda catalog: catalog.frameworks),
    ),
    setting("--python", metavar="VERSION", help="Python version, such as 3.11."),
    click.option("--native", is_flag=True, help="Build for the card itself, never for a sibling."),
    setting("--recipes", multiple=True, metavar="DIR", help="Add or replace recipes and fixes."),
)

# These change the result, and so the digest.
shape_options = combined(
    click.option("--allow-unsupported", is_flag=True, help="Try a combination that is refused."),
    click.option("--library", metavar="NAME", help="Build this ROCm library alone."),
    click.option("--rebuild", multiple=True, metavar="NAME", help="Rebuild this ROCm library too."),
    click.option(
        "--patch",
        "patches",
        multiple=True,
        metavar="[NAME=]FILE",
        help="Apply your own diff, to the framework unless NAME is given.",
    ),
    click.option(
        "--source",
        "sources",
        multiple=True,
        metavar="NAME=PATH",
        help="Take a source from an archive or a folder.",
    ),
    click.option(
        "--wheel",
        "wheels",
        multiple=True,
        metavar="SPEC|PATH",
        help="Build the image around an existing wheel.",
    ),
    click.option("--ref", metavar="COMMIT", help="Build another commit, tag or branch."),
    click.option("--cpu-level", metavar="LEVEL", help="x86-64 (default), v2, avx or v3."),
    click.option("--slim/--no-slim", default=True, help="Drop other GPUs' code from the image."),
)


def request_from(options: dict[str, Any]) -> Request:
    """Return the request in a command's options, ignoring the other options."""
    given = options | {"gfx": ",".join(options["gfx"]) if options["gfx"] else None}
    # A library is built for no framework, whichever one the config file prefers.
    if given.get("library") and not typed("framework"):
        given["framework"] = None
    return from_options(Request, given)


def resolve_options(options: dict[str, Any]) -> Resolution:
    """Return the plan that a command's options select, for this machine's GPU if they name none."""
    catalog = load_catalog(options["recipes"])
    return resolve(for_host(request_from(options), catalog), catalog)


def for_host(request: Request, catalog: Catalog) -> Request:
    """Return the request, for this machine's GPU if it names none."""
    if request.gfx is None:
        from rocmbuild.host import default_targets

        if found := default_targets(catalog=catalog):
            request = replace(request, gfx=",".join(found))
            note(f"Using this machine's GPU: {request.gfx}")
    return request
