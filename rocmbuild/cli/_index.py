from typing import Any

import click

from rocmbuild._text import format_size
from rocmbuild.catalog import load_catalog
from rocmbuild.cli._options import output_options, setting
from rocmbuild.cli._output import print_json, say
from rocmbuild.cli._progress import Progress
from rocmbuild.cli._registry import open_registry, registry_option, trust_option, typed_trust


@click.command("index")
@click.argument("folders", nargs=-1, metavar="[DIR]...")
@registry_option
@trust_option
@click.option("--out", required=True, metavar="SITE", help="The folder to write or update.")
@click.option("--base-url", metavar="URL", help="Where the site will be. Default: ask the browser.")
@click.option("--wheel-base-url", metavar="URL", help="Link to files kept there, outside the site.")
@click.option("--wheel-dir", metavar="DIR", help="Gather the files for --wheel-base-url here.")
@click.option("--build-tags", is_flag=True, help="Put its build's time in each wheel's file name.")
@click.option("--report-url", metavar="URL", help="The nightly report. Default: SITE/matrix/.")
@click.option(
    "--source-url", metavar="URL", help="Your repository, for links to its manual and form."
)
@setting("--recipes", multiple=True, metavar="DIR", help="Add or replace recipes and GPUs.")
@output_options
def command(
    folders: tuple[str], recipes: tuple[str], trust: tuple[str], as_json: bool, **options: Any
) -> None:
    """Write a static wheel index and catalogue, from folders of results or from a registry."""
    from rocmbuild.publish import SiteOptions, write_site

    if not folders and not options["registry"]:
        raise click.UsageError("Name a folder of results, such as dist, or give --registry.")
    wanted, catalog = SiteOptions(**options), load_catalog(recipes)
    if folders:
        with Progress() as progress:
            site = write_site(folders, wanted, catalog, progress)
    else:
        with open_registry(wanted.registry, trust=typed_trust(trust)) as registry:
            site = write_site(registry, wanted, catalog, registry.reporter)
    if as_json:
        print_json(site)
        return
    count = len(site.releases)
    say(f"page   {wanted.out}/index.html  {count} {'builds' if count > 1 else 'build'}")
    for path in site.indexes:
        say(f"index  {wanted.out}/{path}")
    say(f"size   {format_size(site.size)}")
