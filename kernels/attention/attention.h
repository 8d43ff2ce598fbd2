// Fused attention for C callers, with the meaning of PyTorch's scaled_dot_product_attention:
// output = softmax(scale * query * key^T + mask) * value. It has no dropout.
#pragma once

#include <stdint.h>  // NOLINT(modernize-deprecated-headers)

#ifdef __cplusplus
extern "C" {
#endif

// NOLINTBEGIN(readability-identifier-naming): these are names for C.
enum rocmbuild_type { ROCMBUILD_FLOAT, ROCMBUILD_HALF, ROCMBUILD_BFLOAT16, ROCMBUILD_BOOL };

// Its dimensions are batch, head, row and feature. Strides count elements, and may be 0 in an
// input. The last must be 1, except in the mask, whose rows are queries and whose features are
// keys.
struct rocmbuild_tensor {
    void* data;
    int64_t strides[4];
};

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

// These enqueue the work on a hipStream_t and return null, or else return the cause of the failure,
// which is valid until the thread's next call.
__attribute__((visibility("default"))) const char* rocmbuild_attention_forward(
    const struct rocmbuild_attention* attention, void* stream);
__attribute__((visibility("default"))) const char* rocmbuild_attention_backward(
    const struct rocmbuild_attention* attention,
    const struct rocmbuild_attention_gradients* gradients, void* stream);

#ifdef __cplusplus
}
#endif
