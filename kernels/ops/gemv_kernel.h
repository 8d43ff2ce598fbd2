// A matrix times a vector. It reads each element once, straight from memory.
#pragma once

#include "ops/gemm_arguments.h"

namespace kernels::gemm {

// A thread has this many rows, which share its loads of the vector.
constexpr uint32_t vector_rows = 8;

// A tile's rows are a power of two. The threads that are left share the depth.
template <class Bits>
KERNEL multiply_vector(Arguments all) {
    __shared__ float shared[threads * (vector_rows + 1)];
    const Share share(all, blockIdx.x);
    const uint32_t row_lanes = all.tile_rows / vector_rows;
    const uint32_t row_shift = __popc(row_lanes - 1);
    const uint32_t depth_lanes = threads >> row_shift;
    const bool along_depth = all.a.depth_stride == 1;
    const uint32_t row =
        along_depth ? threadIdx.x >> __popc(depth_lanes - 1) : threadIdx.x & (row_lanes - 1);
    const uint32_t lane = along_depth ? threadIdx.x & (depth_lanes - 1) : threadIdx.x >> row_shift;

    float sums[vector_rows] = {};
    if (lane < share.length) {
        // The last is the vector's. Rows past the end repeat the last, and are not written.
        Address next[vector_rows + 1];
        const Address matrix = all.start(all.a, share.batch);
#pragma unroll
        for (uint32_t i = 0; i < vector_rows; ++i) {
            const uint32_t source = lesser(share.first_row + row + i * row_lanes, all.rows - 1);
            next[i] = matrix + all.a.offset(source, share.begin + lane) * sizeof(Bits);
        }
        next[vector_rows] =
            all.start(all.b, share.batch) + all.b.offset(0, share.begin + lane) * sizeof(Bits);
        uint32_t words[vector_rows + 1];
        const auto fetch = [&] {
#pragma unroll
            for (uint32_t i = 0; i <= vector_rows; ++i) {
                words[i] = *pointer_to<const Bits>(next[i]);
                next[i] += (i < vector_rows ? all.a : all.b).offset(0, depth_lanes) * sizeof(Bits);
            }
        };
        fetch();
        for (uint32_t step = lane; step < share.length; step += depth_lanes) {
            float values[vector_rows + 1];
            to_floats<Bits>(all.type, words, values);
            if (step + depth_lanes < share.length) fetch();
#pragma unroll
            for (uint32_t i = 0; i < vector_rows; ++i) sums[i] += values[i] * values[vector_rows];
        }
    }

    const uint32_t line = all.tile_rows + 1;
#pragma unroll
    for (uint32_t i = 0; i < vector_rows; ++i) shared[lane * line + row + i * row_lanes] = sums[i];
    __syncthreads();
    const Output to = Output::of_group(all, share);
    const uint32_t rows = lesser(all.tile_rows, all.rows - share.first_row);
    for (uint32_t index = threadIdx.x; index < rows; index += threads) {
        float sum = 0;
        for (uint32_t i = 0; i < lesser(depth_lanes, share.length); ++i) {
            sum += shared[i * line + index];
        }
        to.store_at(index, 0, sum);
    }
}

}  // namespace kernels::gemm
