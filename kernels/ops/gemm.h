// Products of dense matrices, as in BLAS: d = alpha * a * b + beta * c, for each of a batch.
#pragma once

#include "ops/tensor.h"

namespace kernels {

struct Gemm {
    // Its columns are contiguous, and lie `leading` elements apart.
    struct Matrix {
        const void* data = nullptr;
        int32_t leading = 0;
        int64_t batch_stride = 0;
    };

    struct Factor {
        float value = 0;
        // If set, the value is read from there, in the GPU's memory.
        const float* pointer = nullptr;
    };

    // That of a and b.
    Type type = Type::float32;
    // That of c and d: either `type` or float32.
    Type output_type = Type::float32;
    int32_t rows = 0, columns = 0, depth = 0, batches = 1;
    // Where alpha or the depth is 0, a and b are not read. Where beta is 0, c is not. It may be d.
    Matrix a, b, c, d;
    bool transpose_a = false, transpose_b = false;
    // Whether each `data` is an array in the GPU's memory, with a pointer for each of the batch.
    bool has_pointer_arrays = false;
    Factor alpha{1}, beta;
    // Those of the card. They decide how long sums are split, and so the last bits of a result.
    int32_t compute_units = 1;
};

constexpr size_t max_gemm_workspace = size_t{8} << 20;

// What it can make use of. With less or none it is only slower.
size_t workspace_bytes(const Gemm& gemm);

void multiply(const Context& context, const Gemm& gemm);

}  // namespace kernels
