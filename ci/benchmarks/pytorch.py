"""PyTorch on 5.7-debian against an estimate of a plain source build, in CPU time.

    python -m ci.benchmarks.pytorch

The plain build is the same recipe with GCC and hipcc, its own CPU library, and no precompiled
headers. Only a sample of its files is compiled. It takes one to two hours on two cores.
"""

import statistics
import tempfile
from pathlib import Path

from ci.benchmarks.build import report
from ci.benchmarks.cold_build import cold_and_patched, known_cold_seconds
from ci.benchmarks.pytorch_tree import STACK, run_after_configure
from rocmbuild.build import Reporter, ensure_base_image
from rocmbuild.catalog import load_catalog
from tests.stack import write_files

PLAIN_ENV = {"CC": "/usr/bin/gcc", "CXX": "/usr/bin/g++", "CCACHE_DISABLE": "1", "LD_PRELOAD": ""}
PLAIN = {
    "format": 2,
    "title": "Compile all of it as upstream does",
    "component": "pytorch",
    "replaces": [
        "pytorch-debian-cpu-library",
        "pytorch-debian-dot",
        "pytorch-debian-faster-compile",
    ],
    "symptom": "-",
    "links": ["https://github.com/pytorch/pytorch#from-source"],
    "changes": [{"build_env": PLAIN_ENV | {"CCACHE_PREFIX": ""}}],
}
KERNEL_PATCH = """\
--- a/aten/src/ATen/native/cuda/ActivationEluKernel.cu
+++ b/aten/src/ATen/native/cuda/ActivationEluKernel.cu
@@ -1,2 +1,3 @@
 #define TORCH_ASSERT_NO_OPERATORS
+static_assert(true, "%s");
 #define _USE_MATH_DEFINES
"""


def plain_seconds(folder, base_image):
    """The estimate, and its standard error."""
    catalog = load_catalog([write_files(folder / "plain", {"patches/plain/fix.yaml": PLAIN})])
    parts = run_after_configure(catalog, "pytorch_sample.py", folder, base_image)
    total = variance = 0
    for name, (count, times) in parts.items():
        print(f"{name}: {len(times)} of {count} files took", *sorted(times))
        total += count * statistics.mean(times)
        variance += count * (count - len(times)) * statistics.variance(times) / len(times)
    return total, variance**0.5


def main():
    cold = known_cold_seconds(__doc__)
    base_image = ensure_base_image(load_catalog().rocm["5.7-debian"].base, False, Reporter())
    with tempfile.TemporaryDirectory() as scratch:
        folder = Path(scratch)
        cold, patched, size = cold_and_patched(
            STACK, KERNEL_PATCH, cold, folder, base_image=base_image, min_disk_gb=8
        )
        print(
            f"cold {cold:.0f} CPU-seconds, patched {patched:.0f}, {size / 1e6:.1f} MB", flush=True
        )
        plain, error = plain_seconds(folder, base_image)
    print(f"The plain build is an ESTIMATE, with a standard error of {error:.0f} CPU-seconds.")
    report("cold build", cold, plain, "s", 0.40)
    report("one-file patch", patched, plain, "s", 0.05)
    report("  against the cold one", patched, cold, "s")
    report("image to pull", size / 1e6, 750, "MB", 1)


if __name__ == "__main__":
    main()
