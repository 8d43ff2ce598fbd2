#include "histogram.h"

#include <hip/hip_runtime.h>

#include <memory>
#include <stdexcept>

namespace {

constexpr unsigned bins = 256;
constexpr unsigned blocks = 64;

__global__ void count_bytes(const std::uint8_t* bytes, size_t size, unsigned* counts) {
    __shared__ unsigned block_counts[bins];
    block_counts[threadIdx.x] = 0;
    __syncthreads();
    for (size_t i = blockIdx.x * bins + threadIdx.x; i < size; i += blocks * bins) {
        atomicAdd(&block_counts[bytes[i]], 1U);
    }
    __syncthreads();
    atomicAdd(&counts[threadIdx.x], block_counts[threadIdx.x]);
}

void check(hipError_t status) {
    if (status != hipSuccess) {
        throw std::runtime_error(hipGetErrorString(status));
    }
}

template <typename T>
auto copy_to_gpu(const T* values, size_t size) {
    T* address = nullptr;
    check(hipMalloc(&address, size * sizeof(T)));
    std::unique_ptr<T, decltype(&hipFree)> copy(address, &hipFree);
    check(hipMemcpy(address, values, size * sizeof(T), hipMemcpyHostToDevice));
    return copy;
}

}  // namespace

Counts histogram(const std::vector<std::uint8_t>& bytes) {
    Counts counts{};
    const auto gpu_bytes = copy_to_gpu(bytes.data(), bytes.size());
    const auto gpu_counts = copy_to_gpu(counts.data(), counts.size());
    count_bytes<<<blocks, bins>>>(gpu_bytes.get(), bytes.size(), gpu_counts.get());
    check(hipGetLastError());
    check(hipMemcpy(counts.data(), gpu_counts.get(), sizeof(counts), hipMemcpyDeviceToHost));
    return counts;
}
