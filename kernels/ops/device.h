// What the kernels share. Nothing here depends on the size of a wave.
#pragma once

#include <hip/hip_fp16.h>
#include <hip/hip_runtime.h>

#include <algorithm>

#include "ops/tensor.h"

namespace kernels {

// The size of every work-group.
constexpr uint32_t threads = 256;
// Enough work-groups to occupy a card. It is fixed, so that sums have one order on all of them.
constexpr int64_t busy_groups = 256;
// HIP counts a launch's threads in 32 bits.
constexpr int64_t max_groups = int64_t{1} << 23;

// Registers must leave room for two waves on each SIMD, so that one works while the other waits.
#define KERNEL __global__ __launch_bounds__(threads, 2) void
#define INLINE __device__ __forceinline__

template <class Arguments>
void launch(void (*kernel)(Arguments), int64_t groups, const Context& context, Arguments all) {
    if (groups == 0) return;
    if (groups > max_groups) throw Unsupported("it needs more than 2^23 work-groups");
    void* pointers[] = {&all};
    require_success(hipLaunchKernel(reinterpret_cast<const void*>(kernel), dim3(groups),
                                    dim3(threads), pointers, 0, context.stream));
}

// Launches at least `count` threads.
template <class Arguments>
void launch_each(void (*kernel)(Arguments), int64_t count, const Context& context, Arguments all) {
    launch(kernel, divide_up(count, threads), context, all);
}

INLINE uint32_t thread_number() { return blockIdx.x * threads + threadIdx.x; }

INLINE uint32_t lesser(uint32_t a, uint32_t b) { return a < b ? a : b; }

// A byte's place in the GPU's memory. Negative strides wrap.
using Address = uint64_t;

__host__ INLINE Address address_of(const void* pointer) {
    return reinterpret_cast<Address>(pointer);
}

template <class T>
INLINE T* pointer_to(Address address) {
#ifdef __HIP_DEVICE_COMPILE__
    // The compiler must know that it is not in the LDS, or it waits for each load at once.
    return (T*)reinterpret_cast<__attribute__((address_space(1))) T*>(address);
#else
    return reinterpret_cast<T*>(address);  // NOLINT(performance-no-int-to-ptr)
#endif
}

// Divides numbers below 2^31 by multiplying, since the cards have no division.
struct Divider {
    uint32_t divisor = 1;
    uint32_t multiplier = 1;
    uint32_t shift = 0;

    Divider() = default;
    explicit Divider(int64_t by) : divisor(std::max<int64_t>(by, 1)) {
        while ((uint64_t{1} << shift) < divisor) ++shift;
        multiplier = (((uint64_t{1} << shift) - divisor) << 32) / divisor + 1;
    }

    INLINE uint32_t divide(uint32_t number) const {
        return (__umulhi(number, multiplier) + number) >> shift;
    }

    // Returns the remainder, and leaves the quotient.
    INLINE uint32_t take(uint32_t& number) const {
        const uint32_t quotient = divide(number);
        const uint32_t remainder = number - quotient * divisor;
        number = quotient;
        return remainder;
    }
};

// A load is in two steps, so that a kernel can work on while the bits are under way.
INLINE uint32_t load_bits(Type type, const void* data, uint32_t index) {
    return type == Type::float32 ? static_cast<const uint32_t*>(data)[index]
                                 : static_cast<const uint16_t*>(data)[index];
}

INLINE float to_float(Type type, uint32_t bits) {
    if (type == Type::float16) return __half2float(__ushort_as_half(bits));
    return __uint_as_float(type == Type::bfloat16 ? bits << 16 : bits);
}

// Rounds to the nearest value, and a tie to the even one.
INLINE uint16_t to_16_bits(Type type, float value) {
    if (type == Type::float16) return __half_as_ushort(__float2half(value));
    const uint32_t bits = __float_as_uint(value);
    return value != value ? 0x7fc0 : (bits + 0x7fff + (bits >> 16 & 1)) >> 16;
}

// Elements of any type, as floats.
struct Array {
    void* data;
    Type type;

    INLINE float load(uint32_t index) const { return to_float(type, load_bits(type, data, index)); }

    INLINE void store(uint32_t index, float value) const {
        if (type == Type::float32) {
            static_cast<float*>(data)[index] = value;
        } else {
            static_cast<uint16_t*>(data)[index] = to_16_bits(type, value);
        }
    }
};

// Where an element is: its batch, channel, depth, height and width.
struct Position {
    uint32_t at[5];
};

// An addressable tensor, whose elements are numbered with the width changing fastest.
struct View {
    Array array;
    uint32_t count;
    Divider sizes[5];
    uint32_t strides[5];

    explicit View(const Tensor& tensor) : array{tensor.data, tensor.type}, count(tensor.count()) {
        for (int i = 0; i < 5; ++i) {
            sizes[i] = Divider(tensor.sizes[i]);
            strides[i] = tensor.strides[i];
        }
    }

    INLINE Position position(uint32_t number) const {
        Position found;
        for (int i = 4; i > 0; --i) found.at[i] = sizes[i].take(number);
        found.at[0] = number;
        return found;
    }

    INLINE uint32_t number(const Position& position) const {
        uint32_t sum = 0;
        for (int i = 0; i < 5; ++i) sum = sum * sizes[i].divisor + position.at[i];
        return sum;
    }

    INLINE uint32_t offset(const Position& position) const {
        uint32_t sum = 0;
        for (int i = 0; i < 5; ++i) sum += position.at[i] * strides[i];
        return sum;
    }

    INLINE float load(const Position& position) const { return array.load(offset(position)); }

    INLINE void store(const Position& position, float value) const {
        array.store(offset(position), value);
    }
};

// Combines a value of each thread, in a fixed order. All threads must call it, and get the result.
template <class Combine>
INLINE float reduce_group(float value, Combine combine) {
    __shared__ float values[threads];
    values[threadIdx.x] = value;
    __syncthreads();
    for (uint32_t half = threads / 2; half > 0; half /= 2) {
        if (threadIdx.x < half) {
            values[threadIdx.x] = combine(values[threadIdx.x], values[threadIdx.x + half]);
        }
        __syncthreads();
    }
    const float result = values[0];
    __syncthreads();
    return result;
}

INLINE float sum_group(float value) {
    return reduce_group(value, [](float a, float b) { return a + b; });
}

}  // namespace kernels
