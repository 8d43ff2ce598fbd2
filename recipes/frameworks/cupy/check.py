"""CuPy compiles most kernels at run time: show that it can, for each target, without a GPU."""

import sys

import cupy
from cupy._core import core
from cupy.cuda import compiler, cub, nccl, thrust

KERNEL = r"""
#include <cupy/complex.cuh>
#include <cupy/carray.cuh>
#include <cupy/atomics.cuh>
#include <cupy/hip_workaround.cuh>
extern "C" __global__ void rocmbuild_check(const float *x, complex<float> *y) {
    y[threadIdx.x] = exp(complex<float>(x[threadIdx.x], 1.0f));
}
"""

if not cupy.cuda.runtime.is_hip:
    sys.exit("This CuPy was not built for ROCm.")
# CuPy's build leaves a module out, with only a warning, when it misses a header.
for module in (cub, nccl, thrust):
    if not module.available:
        sys.exit(f"CuPy was built without {module.__name__}.")

for target in sys.argv[1].split(","):
    options = core.assemble_cupy_compiler_options(("--offload-arch=" + target,))
    code, _ = compiler.compile_using_nvrtc(KERNEL, options)
    if b"rocmbuild_check" not in code or b"amdhsa--" + target.encode() not in code:
        sys.exit(f"hipRTC made no {target} code for the kernel.")
    print(f"CuPy {cupy.__version__} compiled a kernel for {target}: {len(code)} bytes")
