// A matrix product whose right operand is gathered from a tensor while it is read: implicit GEMM.
// A convolution and both of its gradients are such products.
#pragma once

#include <vector>

#include "ops/tensor.h"

namespace kernels {

// An index of the product is a number of up to four digits, such as batch, height and width.
// The strides and moves are those of one step of the digit, and may be negative.
struct Digit {
    int64_t size;
    int64_t right_stride;
    // In the left operand for a digit of the depth, and in the output for one of the columns.
    int64_t other_stride;
    Spatial moves{};
};

// For each group: output[row, column] = the sum over the depth of left[row, k] * right[k, column].
// The caller sees to it that no array spans more than `max_elements`.
struct Product {
    struct Operand {
        void* data = nullptr;
        int64_t start = 0;
        int64_t group_stride = 0;
        // The right operand has no rows.
        int64_t row_stride = 0;
    };

    Type type = Type::float32;
    // Either `type` or float32.
    Type output_type = Type::float32;
    Operand left, right, output;
    // If not null, a value of `type` for each row of each group, which is added to its outputs.
    const void* bias = nullptr;
    int64_t groups = 1;
    int64_t rows = 1;
    std::vector<Digit> columns, depth;
    // An element of the right operand is zero where `origin` and its digits' moves add up to a
    // point outside [0, bounds).
    Spatial origin{};
    Spatial bounds{1, 1, 1};
};

// With this much, a long sum is shared between work-groups. With less it is only slower.
size_t workspace_bytes(const Product& product);

void multiply(const Context& context, const Product& product);

}  // namespace kernels
