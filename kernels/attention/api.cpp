#include "attention/attention.h"

#include <string>

#include "ops/attention.h"

namespace {

template <class Body>
const char* cause_of_failure(Body body) {
    thread_local std::string cause;
    try {
        body();
        return nullptr;
    } catch (const std::exception& error) {
        cause = error.what();
        return cause.c_str();
    }
}

kernels::Type element_type(int32_t type) {
    switch (type) {
        case ROCMBUILD_FLOAT:
            return kernels::Type::float32;
        case ROCMBUILD_HALF:
            return kernels::Type::float16;
        case ROCMBUILD_BFLOAT16:
            return kernels::Type::bfloat16;
        default:
            throw kernels::Unsupported("attention takes only float, half and bfloat16");
    }
}

kernels::Heads heads_of(const rocmbuild_tensor& tensor) {
    const int64_t* strides = tensor.strides;
    return {tensor.data, {strides[0], strides[1], strides[2], strides[3]}};
}

kernels::Attention attention_of(const rocmbuild_attention* given) {
    kernels::require(given != nullptr, "the attention's description is null");
    kernels::Attention attention;
    attention.type = element_type(given->type);
    attention.batch = given->batch;
    attention.heads = given->heads;
    attention.key_heads = given->key_heads;
    attention.queries = given->queries;
    attention.keys = given->keys;
    attention.key_size = given->key_size;
    attention.value_size = given->value_size;
    attention.is_causal = given->is_causal != 0;
    attention.scale = given->scale;
    attention.query = heads_of(given->query);
    attention.key = heads_of(given->key);
    attention.value = heads_of(given->value);
    attention.output = heads_of(given->output);
    attention.mask = heads_of(given->mask);
    if (given->mask.data != nullptr && given->mask_type != ROCMBUILD_BOOL) {
        attention.mask_type = element_type(given->mask_type);
    }
    attention.statistics = given->statistics;
    return attention;
}

}  // namespace

const char* rocmbuild_attention_forward(const rocmbuild_attention* attention, void* stream) {
    return cause_of_failure(
        [&] { kernels::attend({static_cast<hipStream_t>(stream)}, attention_of(attention)); });
}

const char* rocmbuild_attention_backward(const rocmbuild_attention* attention,
                                         const rocmbuild_attention_gradients* gradients,
                                         void* stream) {
    return cause_of_failure([&] {
        kernels::require(gradients != nullptr, "the gradients' description is null");
        const kernels::Attention problem = attention_of(attention);
        kernels::attend_backward({static_cast<hipStream_t>(stream), gradients->workspace,
                                  kernels::workspace_bytes(problem)},
                                 problem,
                                 {heads_of(gradients->query), heads_of(gradients->key),
                                  heads_of(gradients->value), heads_of(gradients->output)});
    });
}
