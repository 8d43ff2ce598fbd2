// Scaled dot-product attention whose scores never reach memory. layers/layers.h says what each
// field means.
#pragma once

#include <optional>

#include "ops/tensor.h"

namespace kernels {

// The strides are those of batch, head, row and feature.
struct Heads {
    void* data = nullptr;
    std::array<int64_t, 4> strides{};
};

struct Attention {
    Type type = Type::float32;
    int64_t batch = 1, heads = 1, key_heads = 1, queries = 0, keys = 0;
    int64_t key_size = 0, value_size = 0;
    bool is_causal = false;
    float scale = 1;
    Heads query, key, value, output, mask;
    // Without one, the mask has a byte for each score.
    std::optional<Type> mask_type;
    float* statistics = nullptr;
};

struct AttentionGradients {
    Heads query, key, value, output;
};

// Throws unless both passes can take these sizes. It looks at no tensor.
void require_sizes(const Attention& attention);

void attend(const Context& context, const Attention& attention);

// What the backward pass needs.
size_t workspace_bytes(const Attention& attention);

void attend_backward(const Context& context, const Attention& attention,
                     const AttentionGradients& gradients);

}  // namespace kernels
