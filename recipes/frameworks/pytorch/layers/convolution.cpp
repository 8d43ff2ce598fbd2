// Runs PyTorch's convolutions on rocmbuild's kernels. PyTorch's own code gets all that those cannot
// do, and so reports each bad argument. As with that code, results are contiguous.
#include <ATen/Context.h>
#include <ATen/ops/_convolution_native.h>
#include <ATen/ops/convolution_backward_cuda_dispatch.h>
#include <ATen/ops/empty.h>
#include <c10/core/DeviceGuard.h>
#include <torch/library.h>

#include "library.h"

namespace rocmbuild {
namespace {

using at::IntArrayRef;
using at::Tensor;

// A single value stands for all dimensions.
int64_t along(IntArrayRef values, int64_t d) { return values[values.size() == 1 ? 0 : d]; }

bool are_valid(IntArrayRef values, int64_t dimensions, int64_t least) {
    const auto is_valid = [&](int64_t value) { return value >= least && value <= INT32_MAX; };
    return (values.size() == 1 || static_cast<int64_t>(values.size()) == dimensions) &&
           std::all_of(values.begin(), values.end(), is_valid);
}

rocmbuild_volume volume_of(const Tensor& tensor) {
    rocmbuild_volume volume{data_of(tensor), {1, 1, 1, 1, 1}, {}};
    for (int64_t d = 0; d < tensor.dim(); ++d) {
        const int64_t place = d < 2 ? d : d + 5 - tensor.dim();
        volume.sizes[place] = tensor.size(d);
        volume.strides[place] = tensor.stride(d);
    }
    return volume;
}

struct Layer {
    const Tensor &input, &weight;
    IntArrayRef stride, padding, dilation, output_padding;
    bool transposed;
    int64_t groups;

    int64_t dimensions() const { return weight.dim() - 2; }

    // Returns nothing unless the arguments are sound, and of a kind that the kernels take.
    std::optional<at::DimVector> output_sizes() const {
        const int64_t count = dimensions();
        if (count < 1 || count > 3 || !input.is_cuda() || !type_of(input) ||
            !are_alike(input, weight) || weight.layout() != at::kStrided || input.numel() == 0 ||
            weight.numel() == 0 || !are_valid(stride, count, 1) || !are_valid(padding, count, 0) ||
            !are_valid(dilation, count, 1) || !are_valid(output_padding, count, 0) || groups < 1 ||
            weight.size(0) % groups != 0) {
            return std::nullopt;
        }
        const int64_t channels[] = {weight.size(1) * groups, weight.size(0)};
        if (input.size(1) != channels[transposed]) return std::nullopt;
        at::DimVector sizes{input.size(0), channels[!transposed]};
        for (int64_t d = 0; d < count; ++d) sizes.push_back(output_size(d));
        if (*std::min_element(sizes.begin(), sizes.end()) < 1) return std::nullopt;
        return sizes;
    }

    // Is not positive where the layer makes no sense.
    int64_t output_size(int64_t d) const {
        const int64_t size = input.size(d + 2);
        const int64_t step = along(stride, d);
        const int64_t extra = along(output_padding, d);
        if (std::max(size, weight.size(d + 2)) > INT32_MAX) return 0;
        const int64_t reach =
            (weight.size(d + 2) - 1) * along(dilation, d) + 1 - 2 * along(padding, d);
        if (!transposed) return extra == 0 && size >= reach ? (size - reach) / step + 1 : 0;
        return extra < std::max(step, along(dilation, d)) ? (size - 1) * step + reach + extra : 0;
    }

    // Says whether PyTorch's own kernels are likely to be faster.
    bool is_better_left(rocmbuild_pass pass) const {
        const bool is_depthwise = !transposed && groups > 1 && weight.size(1) == 1;
        if (is_depthwise && weight.size(0) / groups < 4) return true;
        // This pass takes a launch for each place within a stride.
        double launches = 1;
        for (int64_t d = 0; d < dimensions(); ++d) launches *= along(stride, d);
        return pass == ROCMBUILD_INPUT_GRADIENT && launches > 1024;
    }

    // Returns the pass's result, or an undefined tensor if it is left to PyTorch. Its operands come
    // in the order x, filter, y.
    Tensor run(rocmbuild_pass pass, const Tensor& first, const Tensor& second, IntArrayRef sizes,
               const Tensor& bias = {}) const {
        if (is_better_left(pass)) return {};
        const c10::DeviceGuard guard(input.device());
        Tensor result = at::empty(sizes, input.options());
        rocmbuild_convolution all{};
        all.type = *type_of(input);
        all.pass = pass;
        all.x = volume_of(pass == ROCMBUILD_INPUT_GRADIENT ? result : first);
        all.filter = volume_of(pass == ROCMBUILD_FILTER_GRADIENT ? result : weight);
        all.y = volume_of(pass == ROCMBUILD_FORWARD ? result : second);
        for (int64_t place = 0; place < 3; ++place) {
            const int64_t d = place + dimensions() - 3;
            all.padding[place] = d < 0 ? 0 : along(padding, d);
            all.stride[place] = d < 0 ? 1 : along(stride, d);
            all.dilation[place] = d < 0 ? 1 : along(dilation, d);
        }
        all.groups = groups;
        all.bias = bias.defined() ? bias.const_data_ptr() : nullptr;
        size_t bytes = 0;
        if (CALL_LAYERS(rocmbuild_convolution_check, &all, &bytes) != nullptr) return {};
        // The allocator hands this out again only to later work on the same stream.
        const Tensor workspace = at::empty(bytes, input.options().dtype(at::kByte));
        require_success(CALL_LAYERS(rocmbuild_convolution_run, &all, data_of(workspace), bytes,
                                    current_stream()));
        return result;
    }

    // A transposed convolution is a plain one's gradient, with the input and the output swapped.
    Tensor output(IntArrayRef sizes, const Tensor& bias) const {
        return transposed ? run(ROCMBUILD_INPUT_GRADIENT, {}, input, sizes, bias)
                          : run(ROCMBUILD_FORWARD, input, {}, sizes, bias);
    }

    Tensor input_gradient(const Tensor& gradient) const {
        return transposed ? run(ROCMBUILD_FORWARD, gradient, {}, input.sizes())
                          : run(ROCMBUILD_INPUT_GRADIENT, {}, gradient, input.sizes());
    }

    Tensor weight_gradient(const Tensor& gradient) const {
        return transposed ? run(ROCMBUILD_FILTER_GRADIENT, gradient, input, weight.sizes())
                          : run(ROCMBUILD_FILTER_GRADIENT, input, gradient, weight.sizes());
    }
};

Tensor convolution(const Tensor& input, const Tensor& weight, const std::optional<Tensor>& bias,
                   IntArrayRef stride, IntArrayRef padding, IntArrayRef dilation, bool transposed,
                   IntArrayRef output_padding, int64_t groups, bool benchmark, bool deterministic,
                   bool cudnn_enabled, bool allow_tf32) {
    const Layer layer{input, weight, stride, padding, dilation, output_padding, transposed, groups};
    if (const auto sizes = layer.output_sizes(); sizes && cudnn_enabled) {
        const Tensor added = bias && bias->defined() ? bias->contiguous() : Tensor();
        if (!added.defined() ||
            (added.device() == input.device() && added.scalar_type() == input.scalar_type() &&
             added.sizes() == IntArrayRef((*sizes)[1]))) {
            if (Tensor output = layer.output(*sizes, added); output.defined()) return output;
        }
    }
    return at::native::_convolution(input, weight, bias, stride, padding, dilation, transposed,
                                    output_padding, groups, benchmark, deterministic, cudnn_enabled,
                                    allow_tf32);
}

std::tuple<Tensor, Tensor, Tensor> convolution_backward(const Tensor& gradient, const Tensor& input,
                                                        const Tensor& weight,
                                                        at::OptionalIntArrayRef bias_sizes,
                                                        IntArrayRef stride, IntArrayRef padding,
                                                        IntArrayRef dilation, bool transposed,
                                                        IntArrayRef output_padding, int64_t groups,
                                                        std::array<bool, 3> wanted) {
    const auto by_pytorch = [&](std::array<bool, 3> which) {
        return at::cuda::convolution_backward(gradient, input, weight, bias_sizes, stride, padding,
                                              dilation, transposed, output_padding, groups, which);
    };
    const Layer layer{input, weight, stride, padding, dilation, output_padding, transposed, groups};
    const auto sizes = layer.output_sizes();
    if (!sizes || !at::globalContext().userEnabledCuDNN() || !gradient.defined() ||
        !are_alike(gradient, input) || gradient.sizes() != IntArrayRef(*sizes)) {
        return by_pytorch(wanted);
    }
    Tensor of_input, of_weight, of_bias;
    if (wanted[0]) of_input = layer.input_gradient(gradient);
    if (wanted[0] && !of_input.defined()) of_input = std::get<0>(by_pytorch({true, false, false}));
    if (wanted[1]) of_weight = layer.weight_gradient(gradient);
    if (wanted[1] && !of_weight.defined())
        of_weight = std::get<1>(by_pytorch({false, true, false}));
    constexpr int64_t all_but_channels[] = {0, 2, 3, 4};
    if (wanted[2]) of_bias = gradient.sum(IntArrayRef(all_but_channels, gradient.dim() - 1));
    return {of_input, of_weight, of_bias};
}

TORCH_LIBRARY_IMPL(aten, CUDA, library) {
    library.impl("_convolution", TORCH_FN(convolution));
    library.impl("convolution_backward", TORCH_FN(convolution_backward));
}

}  // namespace
}  // namespace rocmbuild
