// As much of HIP as lets clang-tidy read the kernels as plain C++, on a machine without ROCm.
#pragma once

#include <cmath>
#include <cstddef>

#define __device__
#define __forceinline__ inline
#define __global__
#define __host__
#define __launch_bounds__(threads, waves)
#define __shared__ static
// The Makefile sets these.
#define SERVED_TARGETS ""
#define STOCK_FILE ""

enum hipError_t { hipSuccess, hipErrorUnknown };
enum hipMemcpyKind { hipMemcpyHostToDevice };
enum hipStreamCaptureStatus { hipStreamCaptureStatusNone };
using hipStream_t = struct hipStream*;
extern hipStream* const hipStreamPerThread;

struct hipDeviceProp_t {
    char gcnArchName[256];
    int multiProcessorCount, warpSize;
};
struct dim3 {
    unsigned x;
    explicit dim3(unsigned);
};
struct __half {};
extern const dim3 blockIdx, threadIdx;

hipError_t hipFree(void*);
hipError_t hipGetDevice(int*);
hipError_t hipGetDeviceProperties(hipDeviceProp_t*, int);
hipError_t hipGetLastError();
const char* hipGetErrorString(hipError_t);
hipError_t hipLaunchKernel(const void*, dim3, dim3, void**, size_t, hipStream_t);
hipError_t hipMalloc(void**, size_t);
hipError_t hipMemcpyAsync(void*, const void*, size_t, hipMemcpyKind, hipStream_t);
hipError_t hipMemsetAsync(void*, int, size_t, hipStream_t);
hipError_t hipStreamIsCapturing(hipStream_t, hipStreamCaptureStatus*);
hipError_t hipStreamSynchronize(hipStream_t);

__half __float2half(float);
unsigned __float_as_uint(float);
float __half2float(__half);
unsigned short __half_as_ushort(__half);
int __popc(unsigned);
void __syncthreads();
float __uint_as_float(unsigned);
unsigned __umulhi(unsigned, unsigned);
__half __ushort_as_half(unsigned short);
