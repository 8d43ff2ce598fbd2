#include <algorithm>
#include <string>

#include "layers/layers.h"
#include "ops/attention.h"
#include "ops/convolution.h"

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
            throw kernels::Unsupported("it takes only float, half and bfloat16");
    }
}

kernels::Tensor tensor_of(const rocmbuild_volume& volume, int32_t type) {
    kernels::Tensor tensor{volume.data, element_type(type)};
    std::copy_n(volume.sizes, 5, tensor.sizes.begin());
    std::copy_n(volume.strides, 5, tensor.strides.begin());
    return tensor;
}

kernels::Convolution convolution_of(const rocmbuild_convolution* given) {
    kernels::require(given != nullptr, "the convolution's description is null");
    const auto spatial = [](const int64_t* at) { return kernels::Spatial{at[0], at[1], at[2]}; };
    return {tensor_of(given->x, given->type),
            tensor_of(given->filter, given->type),
            tensor_of(given->y, given->type),
            spatial(given->padding),
            spatial(given->stride),
            spatial(given->dilation),
            given->groups,
            given->bias};
}

kernels::Pass pass_of(int32_t pass) {
    switch (pass) {
        case ROCMBUILD_FORWARD:
            return kernels::Pass::forward;
        case ROCMBUILD_INPUT_GRADIENT:
            return kernels::Pass::input_gradient;
        case ROCMBUILD_FILTER_GRADIENT:
            return kernels::Pass::filter_gradient;
        default:
            throw kernels::Invalid("there is no such pass");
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

const char* rocmbuild_convolution_check(const rocmbuild_convolution* convolution, size_t* bytes) {
    return cause_of_failure([&] {
        const kernels::Convolution problem = convolution_of(convolution);
        *bytes = kernels::workspace_bytes(problem, pass_of(convolution->pass));
    });
}

const char* rocmbuild_convolution_run(const rocmbuild_convolution* convolution, void* workspace,
                                      size_t bytes, void* stream) {
    return cause_of_failure([&] {
        const kernels::Convolution problem = convolution_of(convolution);
        kernels::convolve({static_cast<hipStream_t>(stream), workspace, bytes}, problem,
                          pass_of(convolution->pass));
    });
}

const char* rocmbuild_attention_check(const rocmbuild_attention* attention) {
    return cause_of_failure([&] { kernels::require_sizes(attention_of(attention)); });
}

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
