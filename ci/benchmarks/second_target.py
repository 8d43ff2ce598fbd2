"""PyTorch for gfx1010 after a first build for gfx803, in CPU time.

    python -m ci.benchmarks.second_target

It takes about an hour and a half on two cores.
"""

import tempfile
from pathlib import Path

from ci.benchmarks.build import report
from ci.benchmarks.cold_build import builder, known_cold_seconds
from ci.benchmarks.pytorch_tree import STACK
from rocmbuild.build import Reporter, ensure_base_image
from rocmbuild.catalog import load_catalog


def main():
    cold = known_cold_seconds(__doc__)
    base_image = ensure_base_image(load_catalog().rocm["5.7-debian"].base, False, Reporter())
    with tempfile.TemporaryDirectory() as scratch:
        measured = builder(STACK, not cold, Path(scratch), base_image=base_image, min_disk_gb=8)
        cold = cold or measured()[0]
        second, _ = measured(gfx="gfx1010")
    report("second target", second, cold, "s", 0.5)


if __name__ == "__main__":
    main()
