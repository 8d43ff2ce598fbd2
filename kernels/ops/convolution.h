// Convolutions as neural networks mean them: the filter is not flipped.
#pragma once

#include "ops/tensor.h"

namespace kernels {

// Which tensor is computed from the other two. For a gradient, `y` holds the output's gradient.
enum class Pass { forward, input_gradient, filter_gradient };

struct Convolution {
    Tensor x, filter, y;
    // The zeros before the input. Those after it follow from the size of `y`.
    Spatial padding{};
    Spatial stride{1, 1, 1};
    Spatial dilation{1, 1, 1};
    int64_t groups = 1;
    // If not null, a value for each channel of the result, which must not be the filter.
    const void* bias = nullptr;
};

// What it can make use of, at most 16 MiB. With less or none it is only slower.
size_t workspace_bytes(const Convolution& convolution, Pass pass);

void convolve(const Context& context, const Convolution& convolution, Pass pass);

}  // namespace kernels
