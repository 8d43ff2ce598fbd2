"""Kernels that users write."""

import cupy
import cupyx.jit
import numpy as np
from cupyx.scipy import ndimage
from rocmbuild_full import case, close, equal

X = np.random.default_rng(0).normal(size=(200, 256))


@case()
def elementwise_and_reduction_kernels():
    shifted = cupy.ElementwiseKernel("raw T x", "T y", "y = x[(i + 7) % _ind.size()]", "shifted")
    norm = cupy.ReductionKernel("T x", "T y", "x * x", "a + b", "y = sqrt(a)", "0", "norm2")
    x = cupy.array(X)
    equal(shifted(x, cupy.empty_like(x)).get(), np.roll(X, -7))
    close(norm(x, axis=1).get(), np.linalg.norm(X, axis=1))


@case()
def a_fused_reduction():
    @cupy.fuse
    def fused(x):
        return cupy.sum(x * x + 1, axis=0)

    close(fused(cupy.array(X)).get(), np.sum(X * X + 1, axis=0))


def product_or_difference(a, b):
    return a * b if a > b else a - b


@case()
def a_vectorized_function():
    result = cupy.vectorize(product_or_difference)(cupy.array(X), cupy.array(X[::-1]))
    close(result.get(), np.vectorize(product_or_difference)(X, X[::-1]))


SUMS = """
extern "C" __global__ void sums(const double* x, double* rows, double* total) {
    __shared__ char is_ready;
    extern __shared__ double partial[];
    double sum = x[blockIdx.x * blockDim.x + threadIdx.x];
    for (int step = warpSize / 2; step; step /= 2) sum += __shfl_down(sum, step);
    if (threadIdx.x % warpSize == 0) partial[threadIdx.x / warpSize] = sum;
    if (threadIdx.x == 0) is_ready = x[0] < 99;
    __syncthreads();
    if (threadIdx.x == 0 && is_ready) {
        for (int wave = 1; wave < blockDim.x / warpSize; wave++) sum += partial[wave];
        rows[blockIdx.x] = sum;
        atomicAdd(total, sum);
    }
}
"""


@case()
def shuffles_dynamic_lds_and_atomics():
    rows, total = cupy.empty(200), cupy.zeros(1)
    cupy.RawKernel(SUMS, "sums")((200,), (256,), (cupy.array(X), rows, total), shared_mem=64)
    close(rows.get(), X.sum(axis=1), atol=1e-12)
    close(total.get(), [X.sum()])


@cupyx.jit.rawkernel()
def reverse_rows(x, out):
    row = cupyx.jit.shared_memory(cupy.float64, 256)
    column = cupyx.jit.threadIdx.x
    row[column] = x[cupyx.jit.blockIdx.x, column]
    cupyx.jit.syncthreads()
    out[cupyx.jit.blockIdx.x, column] = row[255 - column]


@case()
def a_kernel_in_python():
    out = cupy.empty(X.shape)
    reverse_rows[200, 256](cupy.array(X), out)
    equal(out.get(), X[:, ::-1])


@case()
def a_generic_filter():
    largest = cupy.ReductionKernel("T x", "T y", "x", "max(a, b)", "y = a", "-1e9", "largest")
    filtered = ndimage.generic_filter(cupy.array(X), largest, 3)
    windows = np.lib.stride_tricks.sliding_window_view(np.pad(X, 1, "edge"), (3, 3))
    equal(filtered.get(), windows.max(axis=(2, 3)))
