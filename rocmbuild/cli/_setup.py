import click

from rocmbuild import _engine
from rocmbuild.build import ensure_base_image, ensure_buildkit
from rocmbuild.catalog import load_catalog
from rocmbuild.cli._build_options import mirror_option
from rocmbuild.cli._options import output_options
from rocmbuild.cli._output import print_json, say
from rocmbuild.cli._progress import Progress


@click.command("setup")
@click.option("--bootstrap", is_flag=True, help="Make the base image without asking a registry.")
@mirror_option
@output_options
def command(bootstrap: bool, mirrors: tuple[str, ...], as_json: bool) -> None:
    """Install buildx if it is missing, and pull or make Debian's base image."""
    engine = _engine.info()
    bases = {
        rocm.base for rocm in load_catalog().rocm.values() if rocm.base and rocm.base.bootstrap
    }
    with Progress() as progress:
        ensure_buildkit(progress, mirrors)
        names = sorted({ensure_base_image(base, bootstrap, progress, mirrors) for base in bases})
    if as_json:
        print_json({"schema": 1, "engine": engine.version, "base_images": names})
    else:
        say(f"Ready: Docker {engine.version} with BuildKit, and {', '.join(names)}.")
