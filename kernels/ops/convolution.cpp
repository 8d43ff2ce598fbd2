// States each pass of a convolution as products.
#include "ops/convolution.h"

#include <algorithm>
#include <cstdlib>
#include <numeric>

#include "ops/product.h"

namespace kernels {
namespace {

void validate(const Convolution& c) {
    for (const Tensor* tensor : {&c.x, &c.filter, &c.y}) {
        require_addressable(*tensor);
        require(tensor->type == c.x.type, "the tensors differ in type");
    }
    require(c.x.sizes[0] == c.y.sizes[0], "the input and the output differ in their batch");
    require(c.groups > 0 && c.groups <= max_elements && c.y.sizes[1] % c.groups == 0,
            "the groups do not divide the channels");
    require(c.filter.sizes[0] == c.y.sizes[1] && c.filter.sizes[1] * c.groups == c.x.sizes[1],
            "the filter does not fit the channels");
    for (size_t d = 0; d < 3; ++d) {
        require(c.stride[d] > 0 && c.dilation[d] > 0, "a stride or dilation is not positive");
        require_reachable(c.x.sizes[d + 2] + std::abs(c.padding[d]));
        require_reachable(std::abs(c.padding[d]) + (c.y.sizes[d + 2] - 1) * c.stride[d] +
                          (c.filter.sizes[d + 2] - 1) * c.dilation[d]);
    }
}

// A digit whose step moves through a spatial dimension of the right operand.
Digit sliding(const Tensor& right, size_t d, int64_t size, int64_t move, int64_t other_stride) {
    Digit digit{size, move * right.strides[d + 2], other_stride};
    digit.moves[d] = move;
    return digit;
}

void set_origin(Product& product, const Tensor& right, size_t d, int64_t origin) {
    product.origin[d] = origin;
    product.bounds[d] = right.sizes[d + 2];
    product.right.start += origin * right.strides[d + 2];
}

Product::Operand grouped(const Tensor& tensor, size_t channels, int64_t groups) {
    const int64_t stride = tensor.strides[channels];
    return {tensor.data, 0, tensor.sizes[channels] / groups * stride, stride};
}

Product forward(const Convolution& c) {
    Product product;
    product.type = product.output_type = c.x.type;
    product.groups = c.groups;
    product.bias = c.bias;
    product.rows = c.y.sizes[1] / c.groups;
    product.left = grouped(c.filter, 0, c.groups);
    product.right = grouped(c.x, 1, c.groups);
    product.output = grouped(c.y, 1, c.groups);
    product.columns = {{c.y.sizes[0], c.x.strides[0], c.y.strides[0]}};
    product.depth = {{c.filter.sizes[1], c.x.strides[1], c.filter.strides[1]}};
    for (size_t d = 0; d < 3; ++d) {
        set_origin(product, c.x, d, -c.padding[d]);
        product.columns.push_back(
            sliding(c.x, d, c.y.sizes[d + 2], c.stride[d], c.y.strides[d + 2]));
        product.depth.push_back(
            sliding(c.x, d, c.filter.sizes[d + 2], c.dilation[d], c.filter.strides[d + 2]));
    }
    return product;
}

// The same elements of the input meet the same weights, but the sum is over the outputs.
Product filter_gradient(const Convolution& c) {
    Product product = forward(c);
    std::swap(product.left, product.output);
    std::swap(product.columns, product.depth);
    return product;
}

// The inputs at `phase` plus a multiple of the stride all meet the same taps of the filter, so each
// phase is a product of its own, without any zeros between the outputs.
Product input_gradient(const Convolution& c, const Spatial& phase) {
    Product product;
    product.type = product.output_type = c.x.type;
    product.groups = c.groups;
    product.bias = c.bias;
    product.rows = c.filter.sizes[1];
    product.left = grouped(c.filter, 0, c.groups);
    product.left.row_stride = c.filter.strides[1];
    product.right = grouped(c.y, 1, c.groups);
    product.output = grouped(c.x, 1, c.groups);
    product.columns = {{c.x.sizes[0], c.y.strides[0], c.x.strides[0]}};
    product.depth = {{c.y.sizes[1] / c.groups, c.y.strides[1], c.filter.strides[0]}};
    for (size_t d = 0; d < 3; ++d) {
        const int64_t stride = c.stride[d];
        const int64_t dilation = c.dilation[d];
        const int64_t size = c.filter.sizes[d + 2];
        const int64_t padded = phase[d] + c.padding[d];
        const int64_t tap_step = stride / std::gcd(stride, dilation);
        int64_t tap = 0;
        while (tap < size && (padded - tap * dilation) % stride != 0) ++tap;
        set_origin(product, c.y, d, (padded - tap * dilation) / stride);
        product.left.start += tap * c.filter.strides[d + 2];
        product.output.start += phase[d] * c.x.strides[d + 2];
        product.columns.push_back(sliding(c.y, d, divide_up(c.x.sizes[d + 2] - phase[d], stride), 1,
                                          stride * c.x.strides[d + 2]));
        product.depth.push_back(sliding(c.y, d, divide_up(size - tap, tap_step),
                                        -tap_step * dilation / stride,
                                        tap_step * c.filter.strides[d + 2]));
    }
    return product;
}

template <class Visit>
void for_each_product(const Convolution& c, Pass pass, Visit visit) {
    validate(c);
    require(c.bias == nullptr || pass != Pass::filter_gradient, "a filter's gradient has no bias");
    if (pass != Pass::input_gradient) {
        visit(pass == Pass::forward ? forward(c) : filter_gradient(c));
        return;
    }
    const auto phases = [&](size_t d) { return std::min(c.stride[d], c.x.sizes[d + 2]); };
    for (int64_t z = 0; z < phases(0); ++z) {
        for (int64_t y = 0; y < phases(1); ++y) {
            for (int64_t x = 0; x < phases(2); ++x) visit(input_gradient(c, {z, y, x}));
        }
    }
}

}  // namespace

size_t workspace_bytes(const Convolution& convolution, Pass pass) {
    size_t most = 0;
    for_each_product(convolution, pass, [&](const Product& product) {
        most = std::max(most, workspace_bytes(product));
    });
    return most;
}

void convolve(const Context& context, const Convolution& convolution, Pass pass) {
    for_each_product(convolution, pass,
                     [&](const Product& product) { multiply(context, product); });
}

}  // namespace kernels
