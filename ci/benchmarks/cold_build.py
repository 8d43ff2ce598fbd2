"""A stack's cold build, and builds that follow it, in CPU time."""

import argparse
import os
import resource

from ci.benchmarks.build import gzipped_size
from rocmbuild import _engine
from rocmbuild.build import Options, build
from rocmbuild.catalog import load_catalog
from rocmbuild.plan import Request, resolve
from tests.stack import write_files


def known_cold_seconds(description):
    """Read the command line, and return its --cold."""
    parser = argparse.ArgumentParser(description=description.partition("\n")[0])
    parser.add_argument(
        "--cold",
        type=float,
        metavar="CPU_SECONDS",
        help="what this machine's first build took; its compiler cache then serves the next",
    )
    return parser.parse_args().cold


def own_seconds():
    return sum(resource.getrusage(resource.RUSAGE_SELF)[:2])


def builder(stack, is_cold, folder, **options):
    """Return a function that builds the stack, with changes to its request. That returns the
    CPU-seconds of the steps and audits, and the image's size to pull. ``options`` go to `build`."""
    name = stack["framework"]
    os.environ["ROCMBUILD_STATE_DIR"] = str(folder / "state")
    # A compiler cache of its own makes the first build cold, and leaves the user's alone.
    cache = [{"env": {"CCACHE_DIR": f"/cache/ccache/{unique_name()}"}}] if is_cold else []
    recipe = {"format": 2, "name": name, "extends": name, "build": cache}
    catalog = load_catalog([write_files(folder / "own", {"frameworks/cold.yaml": recipe})])

    def measured(**change):
        how = Options(out=folder / "dist", smoke=False, **options)
        start = own_seconds()
        record = build(resolve(Request(**stack | change), catalog), how)
        seconds, size = record.cpu_seconds + own_seconds() - start, gzipped_size(record.image)
        _engine.untag(record.image)
        return seconds, size

    return measured


def unique_name():
    return f"benchmark-{os.urandom(4).hex()}"


def cold_and_patched(stack, patch, cold, folder, **options):
    """Return both builds' CPU-seconds, and the image's size to pull."""
    measured = builder(stack, not cold, folder, **options)
    (folder / "kernel.diff").write_text(patch % unique_name())
    cold = cold or measured()[0]
    return cold, *measured(patches=(str(folder / "kernel.diff"),))
