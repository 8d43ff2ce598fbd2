"""A seeded part of PyTorch's GPU library, compiled whole and in two shards, in CPU time.

    python -m ci.benchmarks.shards [--files N]

It compiles the part twice, and leaves the compiler cache alone.
"""

import argparse
import sys
import tempfile
from pathlib import Path

from ci.benchmarks.build import report
from ci.benchmarks.pytorch_tree import run_after_configure
from rocmbuild.build import Reporter, ensure_base_image
from rocmbuild.catalog import load_catalog

FEWEST_SECONDS = 20 * 60


def main():
    parser = argparse.ArgumentParser(description=__doc__.partition("\n")[0])
    parser.add_argument("--files", type=int, default=130, help="the size of the part")
    files = parser.parse_args().files
    catalog = load_catalog()
    base_image = ensure_base_image(catalog.rocm["5.7-debian"].base, False, Reporter())
    with tempfile.TemporaryDirectory() as folder:
        jobs = run_after_configure(catalog, "shards_jobs.py", Path(folder), base_image, files)
    for name, job in jobs.items():
        print(f"{name}: {job['compiled']} files compiled, {job['cached']} from the cache")
    whole = jobs.pop("whole")["seconds"]
    for name, job in jobs.items():
        report(name, job["seconds"], whole, "s", 0.15 if name == "link" else 0.60)
    if whole < FEWEST_SECONDS:
        sys.exit(f"The part took under {FEWEST_SECONDS} CPU-seconds here. Take more --files.")


if __name__ == "__main__":
    main()
