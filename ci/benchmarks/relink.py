"""The relink of Debian's LLVM with its fixes, from empty caches and from full ones, in CPU time.

    python -m ci.benchmarks.relink

It takes about five minutes on two cores.
"""

import argparse
import os
import shutil
import tempfile
from pathlib import Path

import yaml

from ci.benchmarks.build import report
from ci.benchmarks.cold_build import unique_name
from rocmbuild._paths import DATA
from rocmbuild.build import Options, Reporter, build, ensure_base_image
from rocmbuild.catalog import load_catalog
from rocmbuild.plan import Request, resolve
from tests.stack import write_files

LIBRARIES = DATA / "recipes/libraries"
REQUEST = Request(rocm="5.7-debian", library="llvm", gfx="gfx803")


def relink_seconds(folder, cache, base_image):
    """Build the shipped recipe with caches of that name, and return what its new steps took."""
    text = (LIBRARIES / "llvm.yaml").read_text().replace("/cache/", f"/cache/{cache}-")
    recipe = yaml.safe_load(text)
    # The second variable keeps BuildKit from answering with an earlier run.
    env = ["env", f"CCACHE_DIR=/cache/ccache/{cache}", f"BENCHMARK={unique_name()}"]
    step = recipe["build"][0]["steps"][-1]
    step["run"] = [*env, *step["run"]]
    catalog = load_catalog([write_files(folder / "own", {"libraries/llvm.yaml": recipe})])
    options = Options(out=folder / "dist", base_image=base_image)
    return build(resolve(REQUEST, catalog), options).cpu_seconds


def main():
    argparse.ArgumentParser(description=__doc__.partition("\n")[0]).parse_args()
    base_image = ensure_base_image(load_catalog().rocm["5.7-debian"].base, False, Reporter())
    with tempfile.TemporaryDirectory() as scratch:
        folder, cache = Path(scratch), unique_name()
        os.environ["ROCMBUILD_STATE_DIR"] = str(folder / "state")
        shutil.copytree(LIBRARIES / "llvm", folder / "own/libraries/llvm")
        # An ordinary build first, so that neither figure holds the downloads and the packages.
        build(resolve(REQUEST), Options(out=folder / "dist", base_image=base_image))
        cold, warm = (relink_seconds(folder, cache, base_image) for _ in range(2))
    report("again, against cold", warm, cold, "s")


if __name__ == "__main__":
    main()
