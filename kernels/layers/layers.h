// Convolutions and fused attention for C callers, with the meanings that they have in PyTorch.
#pragma once

#include <stddef.h>  // NOLINT(modernize-deprecated-headers)
#include <stdint.h>  // NOLINT(modernize-deprecated-headers)

#ifdef __cplusplus
extern "C" {
#endif

// NOLINTBEGIN(readability-identifier-naming): these are names for C.
enum rocmbuild_type { ROCMBUILD_FLOAT, ROCMBUILD_HALF, ROCMBUILD_BFLOAT16, ROCMBUILD_BOOL };

// Which tensor is computed from the other two. For a gradient, `y` holds the output's gradient.
enum rocmbuild_pass { ROCMBUILD_FORWARD, ROCMBUILD_INPUT_GRADIENT, ROCMBUILD_FILTER_GRADIENT };

// Its dimensions are batch, channel, depth, height and width. A filter has its output channels
// first, then the input channels of one group. Strides count elements, and may be 0 in an input.
struct rocmbuild_volume {
    void* data;
    int64_t sizes[5], strides[5];
};

struct rocmbuild_convolution {
    int32_t type, pass;
    struct rocmbuild_volume x, filter, y;
    // The padding is that before the input. That after it follows from the size of `y`.
    int64_t padding[3], stride[3], dilation[3];
    int64_t groups;
    // If not null, a value for each channel of the result, which must not be the filter.
    const void* bias;
};

// Its dimensions are batch, head, row and feature. Strides count elements, and may be 0 in an
// input. The last must be 1, except in the mask, whose rows are queries and whose features are
// keys.
struct rocmbuild_tensor {
    void* data;
    int64_t strides[4];
};

// output = softmax(scale * query * key^T + mask) * value. It has no dropout.
struct rocmbuild_attention {
    int64_t batch, heads;
    // Each head of the keys and values serves `heads / key_heads` neighbouring heads.
    int64_t key_heads;
    int64_t queries, keys;
    // The features of a query or key, and of a value. Both are multiples of 4.
    int64_t key_size, value_size;
    int32_t type, mask_type;
    // If not 0, the i-th query sees only the keys up to the i-th.
    int32_t is_causal;
    float scale;
    struct rocmbuild_tensor query, key, value, output;
    // Its data may be null. Numbers are added to the scores, and a bool says whether a key is seen.
    // A query that sees no key gets zeros.
    struct rocmbuild_tensor mask;
    // Two floats for each query of each head, which the forward pass leaves for the backward one.
    // They may be null where none follows.
    float* statistics;
};

struct rocmbuild_attention_gradients {
    // The last is given, and the others are computed, unless their data is null.
    struct rocmbuild_tensor query, key, value, output;
    // One float for each query of each head.
    float* workspace;
};

// NOLINTEND(readability-identifier-naming)

// Each returns null, or else the cause of its failure, which is valid until the thread's next call.
// Those that take a hipStream_t only enqueue the work.
#pragma GCC visibility push(default)

// Fails for whatever cannot be run. With less than `bytes` of workspace, a run is only slower.
const char* rocmbuild_convolution_check(const struct rocmbuild_convolution* convolution,
                                        size_t* bytes);
const char* rocmbuild_convolution_run(const struct rocmbuild_convolution* convolution,
                                      void* workspace, size_t bytes, void* stream);

// Fails for a type or sizes that either pass cannot take. It looks at no tensor.
const char* rocmbuild_attention_check(const struct rocmbuild_attention* attention);
const char* rocmbuild_attention_forward(const struct rocmbuild_attention* attention, void* stream);
const char* rocmbuild_attention_backward(const struct rocmbuild_attention* attention,
                                         const struct rocmbuild_attention_gradients* gradients,
                                         void* stream);

#pragma GCC visibility pop

#ifdef __cplusplus
}
#endif
