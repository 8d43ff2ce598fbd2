import click

from rocmbuild import _engine
from rocmbuild._text import format_size
from rocmbuild.build import cache_usage, clear_cache
from rocmbuild.cli._options import output_options
from rocmbuild.cli._output import note, print_json, print_table, say


@click.command("cache")
@click.option("--clear", is_flag=True, help="Free the caches. Finished results stay in use.")
@click.option("--images", is_flag=True, help="With --clear: remove the built images too.")
@output_options
def command(clear: bool, images: bool, as_json: bool) -> None:
    """Show the disk that rocmbuild uses, and free it."""
    if images and not clear:
        raise click.UsageError("--images goes with --clear.")
    _engine.info()
    note("Docker is measuring its layers, which can take minutes the first time.")
    if clear:
        clear_cache(images)
    usage = cache_usage()
    if as_json:
        print_json(usage)
        return
    rows = {
        "build layers": usage.layers,
        "compiler caches and downloads": usage.compiler_and_downloads,
        "tools and scratch files": usage.files,
        **usage.images,
    }
    print_table(("SIZE", "WHAT"), [(format_size(size), what) for what, size in rows.items()])
    if not clear:
        say("\n--clear frees the first three; with --images, the built images too.")
