"""The CPU time of an image's full check on the software GPU, against an hour, and its coverage.

    python -m ci.benchmarks.full_check IMAGE...

Kernel caches start empty. The time is that of the cases, with their imports and child processes,
without the smoke test before them.
"""

import argparse
import os
import sys
import tempfile

from ci.benchmarks.build import report
from rocmbuild import emulator
from rocmbuild.container import DeviceRequest, FullOptions, SmokeOptions, smoke_test


def main():
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("images", nargs="+")
    parser.add_argument("--jobs", type=int)
    given = parser.parse_args()
    os.environ["ROCMBUILD_EMULATE_LIBRARY"] = str(emulator.library())
    options = SmokeOptions(
        full=FullOptions(only=("*",), jobs=given.jobs),
        progress=lambda line: print(line, file=sys.stderr),
    )
    for image in given.images:
        with tempfile.TemporaryDirectory() as cache:
            os.environ["ROCMBUILD_CACHE_DIR"] = cache
            results = smoke_test(image, DeviceRequest(emulate=True), options)
        for result in results:
            if result.status != "emulated":
                sys.exit(f"{image}: {result.message}")
            print(f"{image} as {result.emulated_gfx}: {result.full.cases} cases")
            report("CPU time", result.full.cpu_seconds, 3600, "s", 1)
            kernels = result.coverage.kernels
            report("unchecked templates", kernels - result.coverage.checked, kernels, "", 0.1)


if __name__ == "__main__":
    main()
