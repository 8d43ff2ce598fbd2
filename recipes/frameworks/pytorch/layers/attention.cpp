// Makes rocmbuild's fused attention PyTorch's "memory-efficient" one.
#include <ATen/ExpandUtils.h>
#include <ATen/core/LegacyTypeDispatch.h>
#include <ATen/core/grad_mode.h>
#include <ATen/native/transformers/sdp_utils_cpp.h>
#include <ATen/ops/_safe_softmax.h>
#include <ATen/ops/_scaled_dot_product_efficient_attention_backward.h>
#include <ATen/ops/empty.h>
#include <ATen/ops/ones.h>
#include <c10/core/DeviceGuard.h>
#include <torch/library.h>

#include <cmath>

#include "library.h"

namespace rocmbuild {
namespace {

using at::Tensor;
using Tensors = std::tuple<Tensor, Tensor, Tensor, Tensor>;

// Tracers predict shapes from PyTorch's own kernel, and transforms need more derivatives.
bool is_plain(const Tensor& tensor) {
    constexpr c10::DispatchKeySet wrappers({c10::DispatchKey::Python,
                                            c10::DispatchKey::FuncTorchBatched,
                                            c10::DispatchKey::FuncTorchGradWrapper});
    return !tensor.is_nested() && tensor.layout() == at::kStrided &&
           !tensor.key_set().has_any(wrappers) && !tensor._fw_grad(0).defined() &&
           !tensor.unsafeGetTensorImpl()->has_symbolic_sizes_strides();
}

Tensor with_contiguous_rows(const Tensor& tensor) {
    return tensor.stride(3) == 1 ? tensor : tensor.contiguous();
}

rocmbuild_tensor heads_of(const Tensor& tensor) {
    if (!tensor.defined()) return {};
    const at::IntArrayRef strides = tensor.strides();
    return {data_of(tensor), {strides[0], strides[1], strides[2], strides[3]}};
}

// As with PyTorch's own kernel, the heads lie inside the rows, so that joining them copies nothing.
Tensor new_heads(const Tensor& like, int64_t features) {
    return at::empty({like.size(0), like.size(2), like.size(1), features}, like.options())
        .transpose(1, 2);
}

struct Attention {
    // The mask may be undefined.
    Tensor query, key, value, mask;
    double dropout;
    bool is_causal;
    std::optional<double> scale;

    std::array<int64_t, 4> score_sizes() const {
        return {query.size(0), query.size(1), query.size(2), key.size(2)};
    }

    double factor() const { return scale.value_or(1 / std::sqrt(query.size(3))); }

    // Returns why the kernels cannot take it, or null.
    const char* obstacle() const {
        if (dropout != 0) return "it has no dropout";
        if (!query.is_cuda() || !type_of(query) || query.dim() != 4 || !are_alike(query, key) ||
            !are_alike(query, value)) {
            return "it takes floats, halves or bfloat16s of four dimensions, on one GPU";
        }
        if (query.numel() == 0 || key.numel() == 0 || value.numel() == 0)
            return "an input is empty";
        if (key.size(0) != query.size(0) || key.size(3) != query.size(3) ||
            key.sizes().slice(0, 3) != value.sizes().slice(0, 3)) {
            return "the sizes of the query, key and value differ";
        }
        if (mask.defined() && (mask.device() != query.device() || mask.dim() == 0 ||
                               (mask.scalar_type() != at::kBool && !type_of(mask)) ||
                               !at::is_expandable_to(mask.sizes(), score_sizes()))) {
            return "the mask does not fit the scores";
        }
        const rocmbuild_attention all = sizes();
        return CALL_LAYERS(rocmbuild_attention_check, &all);
    }

    rocmbuild_attention sizes() const {
        rocmbuild_attention all{};
        all.batch = query.size(0);
        all.heads = query.size(1);
        all.key_heads = key.size(1);
        all.queries = query.size(2);
        all.keys = key.size(2);
        all.key_size = key.size(3);
        all.value_size = value.size(3);
        all.type = *type_of(query);
        return all;
    }

    // Copies the inputs that the kernels cannot read as they are. The result points into them.
    rocmbuild_attention prepare(const Tensor& output, const Tensor& statistics) {
        for (Tensor* input : {&query, &key, &value}) *input = with_contiguous_rows(*input);
        rocmbuild_attention all = sizes();
        all.is_causal = is_causal;
        all.scale = factor();
        all.query = heads_of(query);
        all.key = heads_of(key);
        all.value = heads_of(value);
        all.output = heads_of(output);
        if (mask.defined()) {
            all.mask = heads_of(mask.expand(score_sizes()));
            all.mask_type = type_of(mask).value_or(ROCMBUILD_BOOL);
        }
        all.statistics = static_cast<float*>(data_of(statistics));
        return all;
    }

    // Computes the gradients with PyTorch's operators, which keep all the scores.
    Tensors gradients_by_formula(const Tensor& gradient) const {
        const int64_t sharing = query.size(1) / key.size(1);
        const Tensor q = query.to(at::kFloat);
        const Tensor k = key.to(at::kFloat).repeat_interleave(sharing, 1);
        const Tensor v = value.to(at::kFloat).repeat_interleave(sharing, 1);
        const Tensor g = gradient.to(at::kFloat);
        Tensor scores = q.matmul(k.mT()).mul(factor());
        if (mask.defined()) {
            scores = mask.scalar_type() == at::kBool
                         ? scores.masked_fill(mask.logical_not(), -INFINITY)
                         : scores.add(mask);
        }
        if (is_causal) {
            const Tensor all = at::ones({q.size(2), k.size(2)}, q.options().dtype(at::kBool));
            scores = scores.masked_fill(all.triu(1), -INFINITY);
        }
        const Tensor weights = at::_safe_softmax(scores, -1);
        const Tensor products = weights.mul(g.matmul(v.mT()));
        const Tensor of_scores = products.sub(weights.mul(products.sum(-1, true)));
        const auto shared = [&](const Tensor& of_heads) {
            return of_heads.unflatten(1, {-1, sharing}).sum(2).to(query.scalar_type());
        };
        return {of_scores.matmul(k).mul(factor()).to(query.scalar_type()),
                shared(of_scores.mT().matmul(q).mul(factor())), shared(weights.mT().matmul(g)),
                of_scores};
    }
};

// Its second result has two numbers for each query, not the logarithm of its sum, which would lose
// that sum where a mask of the least float hides all keys.
Tensors forward(const Tensor& query, const Tensor& key, const Tensor& value,
                const std::optional<Tensor>& mask, bool /*compute_log_sumexp*/, double dropout,
                bool is_causal, std::optional<double> scale) {
    Attention attention{query, key, value, mask.value_or(Tensor()), dropout, is_causal, scale};
    require_success(attention.obstacle());
    const c10::DeviceGuard guard(query.device());
    const Tensor output = new_heads(query, value.size(3));
    const Tensor statistics = at::empty({query.size(0), query.size(1), query.size(2), 2},
                                        query.options().dtype(at::kFloat));
    const rocmbuild_attention all = attention.prepare(output, statistics);
    require_success(CALL_LAYERS(rocmbuild_attention_forward, &all, current_stream()));
    // The last two are the state of dropout's generator.
    return {output, statistics, at::empty({}, at::kLong), at::empty({}, at::kLong)};
}

Tensors backward(const Tensor& gradient, const Tensor& query, const Tensor& key,
                 const Tensor& value, const Tensor& mask, const Tensor& output,
                 const Tensor& statistics, const Tensor& /*seed*/, const Tensor& /*offset*/,
                 double dropout, std::array<bool, 4> wanted, bool is_causal,
                 std::optional<double> scale) {
    if (!gradient.defined()) return {};
    Attention attention{query, key, value, mask, dropout, is_causal, scale};
    require_success(attention.obstacle());
    const auto rows_of = [&](const Tensor& tensor, int64_t size, at::ScalarType type) {
        const int64_t sizes[] = {query.size(0), query.size(1), query.size(2), size};
        TORCH_CHECK(tensor.sizes() == at::IntArrayRef(sizes) && tensor.scalar_type() == type &&
                        tensor.device() == query.device(),
                    "Attention's backward pass needs the results of its forward pass.");
        return with_contiguous_rows(tensor);
    };
    const c10::DeviceGuard guard(query.device());
    const Tensor of_output = rows_of(gradient, value.size(3), query.scalar_type());
    if (wanted[3]) return attention.gradients_by_formula(of_output);
    const Tensor result = rows_of(output, value.size(3), query.scalar_type());
    const Tensor kept = rows_of(statistics, 2, at::kFloat).contiguous();
    const auto new_if = [](bool is_wanted, const Tensor& like) {
        return is_wanted ? new_heads(like, like.size(3)) : Tensor();
    };
    const Tensor of_query = new_if(wanted[0], query);
    const Tensor of_key = new_if(wanted[1], key);
    const Tensor of_value = new_if(wanted[2], value);
    const Tensor workspace = at::empty(kept.numel() / 2, kept.options());
    const rocmbuild_attention all = attention.prepare(result, kept);
    const rocmbuild_attention_gradients gradients{heads_of(of_query), heads_of(of_key),
                                                  heads_of(of_value), heads_of(of_output),
                                                  workspace.mutable_data_ptr<float>()};
    require_success(CALL_LAYERS(rocmbuild_attention_backward, &all, &gradients, current_stream()));
    return {of_query, of_key, of_value, Tensor()};
}

// The forward pass cannot know that the gradients will be differentiated in their turn.
Tensors recorded_backward(const Tensor& gradient, const Tensor& query, const Tensor& key,
                          const Tensor& value, const Tensor& mask, const Tensor& output,
                          const Tensor& statistics, const Tensor& seed, const Tensor& offset,
                          double dropout, std::array<bool, 4> wanted, bool is_causal,
                          std::optional<double> scale) {
    if (!gradient.defined()) return {};
    const auto is_tracked = [](const Tensor& tensor) {
        return tensor.defined() && ((at::GradMode::is_enabled() && tensor.requires_grad()) ||
                                    tensor._fw_grad(0).defined());
    };
    if (is_tracked(gradient) || is_tracked(query) || is_tracked(key) || is_tracked(value) ||
        is_tracked(mask)) {
        const Attention attention{query, key, value, mask, dropout, is_causal, scale};
        require_success(attention.obstacle());
        return attention.gradients_by_formula(gradient);
    }
    const at::AutoDispatchBelowADInplaceOrView below_autograd;
    return at::_scaled_dot_product_efficient_attention_backward(gradient, query, key, value, mask,
                                                                output, statistics, seed, offset,
                                                                dropout, wanted, is_causal, scale);
}

TORCH_LIBRARY_IMPL(aten, CUDA, library) {
    library.impl("_scaled_dot_product_efficient_attention", TORCH_FN(forward));
    library.impl("_scaled_dot_product_efficient_attention_backward", TORCH_FN(backward));
}

TORCH_LIBRARY_IMPL(aten, AutogradCUDA, library) {
    library.impl("_scaled_dot_product_efficient_attention_backward", TORCH_FN(recorded_backward));
}

const char* why_not_chosen(const sdp::sdp_params& given) {
    const Tensor mask = given.attn_mask.value_or(Tensor());
    for (const Tensor* tensor : {&given.query, &given.key, &given.value, &mask}) {
        if (tensor->defined() && !is_plain(*tensor)) {
            return "it takes no nested, sparse, dual, traced or transformed tensor";
        }
    }
    if (mask.defined() && mask.requires_grad() && at::GradMode::is_enabled()) {
        return "it has no gradient for the mask";
    }
    const Attention attention{given.query, given.key, given.value, mask, given.dropout, false, {}};
    if (const char* cause = attention.obstacle()) return cause;
    // A single head is broadcast.
    if (!given.enable_gqa && given.key.size(1) != 1 && given.key.size(1) != given.query.size(1)) {
        return "the query and the key differ in their heads, without enable_gqa";
    }
    return nullptr;
}

}  // namespace

bool can_fuse_attention(const sdp::sdp_params& given, bool debug) {
    if (!sdp::check_runtime_disabled_mem_efficient(given, debug)) return false;
    const char* cause = why_not_chosen(given);
    if (cause != nullptr && debug) TORCH_WARN("rocmbuild's fused attention is not used: ", cause);
    return cause == nullptr;
}

}  // namespace rocmbuild
