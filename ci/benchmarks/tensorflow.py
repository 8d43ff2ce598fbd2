"""TensorFlow on 5.7-debian: a cold build and a one-file patch in CPU time, and the image's size.

    python -m ci.benchmarks.tensorflow

It takes about an hour on two cores.
"""

import tempfile
from pathlib import Path

from ci.benchmarks.build import report
from ci.benchmarks.cold_build import cold_and_patched, known_cold_seconds
from rocmbuild.build import Reporter, ensure_base_image
from rocmbuild.catalog import load_catalog

STACK = {"rocm": "5.7-debian", "framework": "tensorflow", "gfx": "gfx803"}
KERNEL_PATCH = """\
--- a/tensorflow/core/kernels/bias_op_gpu.cu.cc
+++ b/tensorflow/core/kernels/bias_op_gpu.cu.cc
@@ -17,2 +17,3 @@
 
+static_assert(true, "%s");
 #define EIGEN_USE_GPU
"""  # noqa: W293


def main():
    cold = known_cold_seconds(__doc__)
    base_image = ensure_base_image(load_catalog().rocm["5.7-debian"].base, False, Reporter())
    with tempfile.TemporaryDirectory() as scratch:
        folder = Path(scratch)
        cold, patched, size = cold_and_patched(
            STACK, KERNEL_PATCH, cold, folder, base_image=base_image, min_disk_gb=8
        )
    report("cold build", cold, 2 * 3600, "s", 1)
    report("one-file patch", patched, cold, "s", 0.1)
    report("image to pull", size / 1e6, 750, "MB", 1)


if __name__ == "__main__":
    main()
