// Kernels that race, and kernels that only look as if they did. The arguments pick some by name.
#include <hip/hip_runtime.h>

#include <cstdio>
#include <map>
#include <string>
#include <vector>

constexpr int threads = 256, groups = 48, count = threads * groups;

#define ME (blockIdx.x * threads + threadIdx.x)
#define MIRROR (threads - 1 - threadIdx.x)
#define KEEP_ORDER asm volatile("" ::: "memory")

// Each gets 4 * count zeros.
using Kernel = void (*)(int*);

__global__ void lds_read_early(int* values) {
    __shared__ int cells[threads];
    cells[threadIdx.x] = ME;
    KEEP_ORDER;
    values[ME] = cells[MIRROR];
}

// The barrier after the reads is missing, as in rocSOLVER's LU.
__global__ void lds_overwritten(int* values) {
    __shared__ int cells[threads];
    cells[threadIdx.x] = ME;
    __syncthreads();
    values[ME] = cells[threads - 1];
    KEEP_ORDER;
    if (threadIdx.x == threads - 1) cells[threadIdx.x] = -1;
    __syncthreads();
    values[count + ME] = cells[MIRROR];
}

// A loop over the LDS is no wait.
__global__ void lds_searched(int* values) {
    __shared__ int cells[threads];
    cells[threadIdx.x] = ME + 1;
    KEEP_ORDER;
    int sum = 0;
#pragma nounroll
    for (int i = 0; i < blockDim.x; ++i) sum += cells[i];
    values[ME] = sum;
}

__global__ void lds_two_writers(int* values) {
    __shared__ char cell;
    if (threadIdx.x % 64 == 0) cell = threadIdx.x / 64;
    __syncthreads();
    values[ME] = cell;
}

__global__ void lds_cleared_late(int* values) {
    __shared__ int sum;
    if (threadIdx.x == 0) sum = 0;
    KEEP_ORDER;
    atomicAdd(&sum, values[ME] + 1);
    __syncthreads();
    values[ME] = sum;
}

__global__ void swap_in_place(int* values) {
    int* own = values + blockIdx.x * threads;
    own[threadIdx.x] = own[MIRROR] + 1;
}

__global__ void shift_across_groups(int* values) {
    const int next = values[ME + 1];
    __syncthreads();
    values[ME] = next + 1;
}

__global__ void sum_without_atomics(int* values) {
    if (threadIdx.x == 0) values[0] += 1;
}

// The rest are right, and each leaves `count` in values[0].
__global__ void with_barriers(int* values) {
    __shared__ int cells[threads];
    int* own = values + count + blockIdx.x * threads;
    own[threadIdx.x] = 1;
    __syncthreads();
    cells[threadIdx.x] = own[MIRROR];
    // The last steps are within one wave, and need no barrier.
    for (int step = threads / 2; step > 0; step /= 2) {
        if (step >= warpSize / 2) __syncthreads();
        KEEP_ORDER;
        if (threadIdx.x < step) cells[threadIdx.x] += cells[threadIdx.x + step];
    }
    if (threadIdx.x == 0) atomicAdd(values, cells[0]);
}

__global__ void same_value(int* values) {
    __shared__ int cell;
    cell = count;
    KEEP_ORDER;
    values[1] = cell;
    KEEP_ORDER;
    values[0] = values[1];
}

// Neighbouring bytes belong to different waves and work-groups, and some stores straddle lines.
__global__ void neighbouring_bytes(int* values) {
    struct [[gnu::packed]] Odd {
        char pad;
        long value;
    };
    __shared__ char cells[threads];
    const int place = threadIdx.x % 64 * 4 + threadIdx.x / 64;
    char* own = reinterpret_cast<char*>(values + 1) + place * groups + blockIdx.x;
    Odd* odd = reinterpret_cast<Odd*>(values + count) + ME;
    cells[place] = 1;
    *own = 1;
    odd->value = -1L - ME;
    KEEP_ORDER;
    atomicAdd(values, cells[place] * *own * (odd->value == -1L - ME));
}

__global__ void last_group_sums(int* values) {
    __shared__ bool is_last;
    values[count + ME] = 1;
    __threadfence();
    __syncthreads();
    if (threadIdx.x == 0) is_last = atomicAdd(values + 1, 1) == groups - 1;
    __syncthreads();
    if (!is_last) return;
    __threadfence();
    int sum = 0;
    for (int i = threadIdx.x; i < count; i += threads) sum += values[count + i];
    atomicAdd(values, sum);
}

// Each work-group waits for the one before it, as a scan that looks back does.
__global__ void chain_of_flags(int* values) {
    if (threadIdx.x != 0) return;
    volatile int* ready = values + count;
    int* sums = values + 2 * count;
    const int group = blockIdx.x;
    while (group > 0 && ready[group - 1] == 0) continue;
    __threadfence();
    sums[group] = threads + (group > 0 ? sums[group - 1] : 0);
    __threadfence();
    ready[group] = 1;
    if (group == groups - 1) values[0] = sums[group];
}

// Each wave waits for the one before it, as rocSPARSE's triangular solver does.
__global__ void chain_in_lds(int* values) {
    __shared__ int ready[4], sums[4];
    const int wave = threadIdx.x / 64;
    ready[wave] = 0;
    __syncthreads();
    if (threadIdx.x % 64 != 0) return;
    if (wave > 0) {
        while (!__hip_atomic_load(&ready[wave - 1], __ATOMIC_ACQUIRE, __HIP_MEMORY_SCOPE_WORKGROUP)) {
        }
    }
    sums[wave] = 64 + (wave > 0 ? sums[wave - 1] : 0);
    __hip_atomic_store(&ready[wave], 1, __ATOMIC_RELEASE, __HIP_MEMORY_SCOPE_WORKGROUP);
    if (wave == 3) atomicAdd(values, sums[3]);
}

__device__ void add_under_lock(int* lock, int* sum, int term) {
    while (atomicCAS(lock, 0, 1) != 0) continue;
    __threadfence();
    *sum += term;
    __threadfence();
    __hip_atomic_store(lock, 0, __ATOMIC_RELAXED, __HIP_MEMORY_SCOPE_AGENT);
}

__global__ void under_locks(int* values) {
    __shared__ int lock, sum;
    if (threadIdx.x == 0) lock = sum = 0;
    __syncthreads();
    if (threadIdx.x % 64 == 0) add_under_lock(&lock, &sum, 64);
    __syncthreads();
    if (threadIdx.x == 0) add_under_lock(values + 1, values, sum);
}

// Named as a kernel of CuPy's whose race is listed as meant.
extern "C" __global__ void cupy_scatter_update(int* values) {
    values[1] = ME;
    values[0] = count;
}

// Named as kernels whose loads alone are exempt, in global memory and in the LDS.
__global__ void reads_beyond_KLA_(int* values) {
    int* own = values + count + ME;
    const int next = own[1];
    KEEP_ORDER;
    *own = 1;
    if (next >= 0) values[0] = count;
}

__global__ void two_writers_KLA_(int* values) { values[1] = ME; }

__global__ void merge_sort_block_sort_config_reads_beyond(int* values) {
    __shared__ int cells[threads];
    cells[threadIdx.x] = ME;
    KEEP_ORDER;
    values[count + ME] = cells[MIRROR];
    values[0] = count;
}

__global__ void merge_sort_block_sort_config_two_writers(int* values) {
    __shared__ int cell;
    cell = threadIdx.x / 64;
    __syncthreads();
    values[ME] = cell;
}

// Prints the order in which the waves of the first work-group ran.
__global__ void take_tickets(int* values) {
    if (blockIdx.x == 0 && threadIdx.x % 64 == 0) {
        const int places[] = {1000, 100, 10, 1};
        atomicAdd(values, (threadIdx.x / 64 + 1) * places[atomicAdd(values + 1, 1)]);
    }
}

#define NAMED(kernel) {#kernel, kernel}

int main(int size, char** arguments) {
    const std::map<std::string, Kernel> kernels = {
        NAMED(lds_read_early),      NAMED(lds_overwritten),    NAMED(lds_two_writers),
        NAMED(lds_cleared_late),    NAMED(swap_in_place),      NAMED(shift_across_groups),
        NAMED(sum_without_atomics), NAMED(with_barriers),      NAMED(same_value),
        NAMED(neighbouring_bytes),  NAMED(last_group_sums),    NAMED(chain_of_flags),
        NAMED(under_locks),         NAMED(cupy_scatter_update), NAMED(take_tickets),
        NAMED(chain_in_lds),        NAMED(lds_searched),       NAMED(reads_beyond_KLA_),
        NAMED(two_writers_KLA_),    NAMED(merge_sort_block_sort_config_reads_beyond),
        NAMED(merge_sort_block_sort_config_two_writers)};
    int *values, first;
    if (hipMalloc(&values, 4 * count * sizeof(int)) != hipSuccess) return 9;
    for (const std::string name : std::vector(arguments + 1, arguments + size)) {
        if (hipMemset(values, 0, 4 * count * sizeof(int)) != hipSuccess) return 9;
        hipLaunchKernelGGL(kernels.at(name), groups, threads, 0, 0, values);
        if (hipMemcpy(&first, values, sizeof first, hipMemcpyDeviceToHost) != hipSuccess) return 9;
        std::printf("%d\n", first);
    }
}
