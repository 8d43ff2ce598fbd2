// Compiled twice: as a framework's own library, and as another's, which has the same kernels.
#include <hip/hip_runtime.h>

namespace toy {
template <typename T>
__global__ void twice(T* x) {
    x[threadIdx.x] *= 2;
}
namespace {
__global__ void negate(int* x) { x[threadIdx.x] = -x[threadIdx.x]; }
}  // namespace
}  // namespace toy

static __global__ void racy(int* x) {
    __shared__ int shared[128];
    shared[threadIdx.x] = x[threadIdx.x];
    x[threadIdx.x] = shared[127 - threadIdx.x];
}

#ifdef OTHER
extern "C" __global__ void padding(int* x) { x[threadIdx.x] = 0; }
#define NAME(name) other_##name
#else
#define NAME(name) own_##name
#endif

template <typename T>
static int launch(void (*kernel)(T*), int value) {
    T host[128], *x;
    std::fill_n(host, 128, value);
    (void)hipMalloc(&x, sizeof host);
    (void)hipMemcpy(x, host, sizeof host, hipMemcpyHostToDevice);
    kernel<<<1, 128>>>(x);
    (void)hipMemcpy(host, x, sizeof host, hipMemcpyDeviceToHost);
    return host[5];
}

extern "C" {
int NAME(twice)(int value) { return launch(toy::twice<int>, value); }
int NAME(twice_float)(int value) { return launch(toy::twice<float>, value); }
int NAME(negate)(int value) { return launch(toy::negate, value); }
int NAME(racy)(int value) { return launch(racy, value); }
}
