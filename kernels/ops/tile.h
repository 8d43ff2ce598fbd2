// The core of every matrix product: two panels of floats in the LDS, and the sums in registers.
#pragma once

#include "ops/device.h"

namespace kernels {

// How much of the depth is in the LDS at a time.
constexpr uint32_t tile_depth = 16;

template <uint32_t Width>
struct alignas(4 * Width) Pack {
    float at[Width];
};

// The rows or columns of a work-group's tile, of which each thread has `Each`.
template <uint32_t Size, uint32_t Each>
struct Side {
    static constexpr uint32_t size = Size;
    static constexpr uint32_t each = Each;
    static constexpr uint32_t lanes = Size / Each;
    static constexpr uint32_t width = Each < 4 ? Each : 4;

    // Where a lane's i-th value lies in the tile.
    static INLINE uint32_t index(uint32_t lane, uint32_t i) {
        return (i / width * lanes + lane) * width + i % width;
    }

    // Where a value lies in a panel. The padding spreads the steps over the banks.
    static INLINE uint32_t place(uint32_t step, uint32_t index) {
        return step * (Size + 4) + step / 4 * 8 + index;
    }

    struct alignas(16) Panel {
        float values[tile_depth * (Size + 6)];

        template <uint32_t Width>
        INLINE void put(uint32_t at, const float* from) {
            Pack<Width> pack;
            for (uint32_t i = 0; i < Width; ++i) pack.at[i] = from[i];
            __builtin_memcpy(__builtin_assume_aligned(static_cast<void*>(values + at), sizeof pack),
                             &pack, sizeof pack);
        }

        // Reads a lane's values, of which the first is `at`.
        INLINE void get(uint32_t at, float (&found)[Each]) const {
#pragma unroll
            for (uint32_t i = 0; i < Each; i += width) {
                Pack<width> pack;
                const void* from = values + at + i * lanes;
                __builtin_memcpy(&pack, __builtin_assume_aligned(from, sizeof pack), sizeof pack);
#pragma unroll
                for (uint32_t j = 0; j < width; ++j) found[i + j] = pack.at[j];
            }
        }
    };
};

// A thread's share of a tile. Neighbouring threads have neighbouring values of the `Near` side.
template <class Far, class Near>
struct Sums {
    static_assert(Far::lanes * Near::lanes == threads);

    float at[Far::each][Near::each] = {};

    static INLINE uint32_t far_index(uint32_t i) {
        return Far::index(threadIdx.x / Near::lanes, i);
    }

    static INLINE uint32_t near_index(uint32_t j) {
        return Near::index(threadIdx.x % Near::lanes, j);
    }

    // Adds the products of the panels' first steps, whose number is rounded up to a multiple of 4.
    INLINE void add(const typename Far::Panel& far, const typename Near::Panel& near,
                    uint32_t steps = tile_depth) {
        uint32_t far_at = far_index(0);
        uint32_t near_at = near_index(0);
#pragma unroll 1
        for (uint32_t done = 0; done < steps; done += 4) {
#pragma unroll
            for (uint32_t step = 0; step < 4; ++step) {
                float a[Far::each];
                float b[Near::each];
                far.get(far_at + Far::place(step, 0), a);
                near.get(near_at + Near::place(step, 0), b);
#pragma unroll
                for (uint32_t i = 0; i < Far::each; ++i) {
                    // On gfx803, fmaf would have a quarter of this rate.
#pragma unroll
                    for (uint32_t j = 0; j < Near::each; ++j) at[i][j] += a[i] * b[j];
                }
            }
            far_at += Far::place(4, 0);
            near_at += Near::place(4, 0);
        }
    }
};

// Runs a work-group's share of a product.
template <class Tile, class Arguments>
KERNEL multiply_tiles(Arguments all) {
    __shared__ typename Tile::Shared shared;
    Tile(all, shared).run();
}

// Stops the compiler from merging a branch that all threads take alike with its alternative.
INLINE void keep_branch() { asm volatile(""); }

// Makes the compiler hold a value in vector registers here, and forget how it came about.
template <class T>
INLINE void compute_here([[maybe_unused]] T& value) {
#ifdef __HIP_DEVICE_COMPILE__
    asm volatile("" : "+v"(value));
#endif
}

// Converts 16-bit values, of which each word holds `Count / Words`, or takes floats as they are.
template <class Bits, uint32_t Words, uint32_t Count>
INLINE void to_floats(Type type, const uint32_t (&words)[Words], float (&values)[Count]) {
    constexpr uint32_t each = Count / Words;
    const auto convert = [&](Type from) {
#pragma unroll
        for (uint32_t i = 0; i < Count; ++i) {
            values[i] = to_float(from, words[i / each] >> i % each * 16);
        }
    };
    if (sizeof(Bits) == 4) {
        convert(Type::float32);
    } else if (type == Type::float16) {
        keep_branch();
        convert(Type::float16);
    } else {
        convert(Type::bfloat16);
    }
}

}  // namespace kernels
