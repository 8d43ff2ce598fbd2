// States attention and each of its gradients as one walk.
#include "ops/attention.h"

#include "ops/attention_kernel.h"

namespace kernels {
namespace attention {
namespace {

int64_t count_queries(const Attention& a) {
    for (const int64_t size :
         {a.batch, a.heads, a.key_heads, a.queries, a.keys, a.key_size, a.value_size}) {
        require(size >= 0, "a size is negative");
        require_countable(size);
    }
    require_countable(a.batch * a.heads);
    require_countable(a.batch * a.heads * a.queries);
    return a.batch * a.heads * a.queries;
}

void require_rows(const Heads& heads, int64_t rows) {
    require(heads.data != nullptr || rows == 0, "a tensor's data is null");
    if (heads.strides[3] != 1) throw Unsupported("a row's features must be contiguous");
}

void validate(const Attention& a) {
    require_sizes(a);
    const int64_t queries = count_queries(a);
    for (const Heads* heads : {&a.query, &a.output}) require_rows(*heads, queries);
    for (const Heads* heads : {&a.key, &a.value}) require_rows(*heads, a.batch * a.keys);
}

Operand operand_of(const Heads& heads, size_t element_bytes) {
    const auto bytes = static_cast<int64_t>(element_bytes);
    return {static_cast<char*>(heads.data), heads.strides[0] * bytes, heads.strides[1] * bytes,
            heads.strides[2] * bytes};
}

enum class Owner { queries, keys };

Pair pair_of(const Attention& a, Owner owner, const Heads& of_queries, const Heads& of_keys,
             int64_t size) {
    Pair pair{operand_of(of_queries, size_of(a.type)), operand_of(of_keys, size_of(a.type)),
              static_cast<uint32_t>(size)};
    if (owner == Owner::keys) std::swap(pair.own, pair.other);
    return pair;
}

Arguments arguments_of(const Attention& a, Owner owner, const Heads& summed, const Heads& result,
                       int64_t size) {
    Arguments all{};
    all.scores = pair_of(a, owner, a.query, a.key, a.key_size);
    all.summed = operand_of(summed, size_of(a.type));
    all.result = operand_of(result, size_of(a.type));
    all.result_size = size;
    all.result_scale = 1;
    all.own_rows = a.queries;
    all.other_rows = a.keys;
    all.owns_queries = owner == Owner::queries;
    all.own_heads = Divider(owner == Owner::queries ? a.heads : a.key_heads);
    all.sharing = Divider(a.heads / a.key_heads);
    all.query_heads = a.heads;
    const size_t mask_bytes = a.mask_type ? size_of(*a.mask_type) : 1;
    all.mask = operand_of(a.mask, mask_bytes);
    all.mask_other_stride = a.mask.strides[3] * static_cast<int64_t>(mask_bytes);
    all.mask_is_bool = !a.mask_type;
    all.mask_type = a.mask_type.value_or(Type::float32);
    all.is_causal = a.is_causal;
    all.type = a.type;
    all.scale = a.scale;
    all.statistics = a.statistics;
    if (owner == Owner::keys) {
        std::swap(all.own_rows, all.other_rows);
        std::swap(all.mask.row_stride, all.mask_other_stride);
    }
    return all;
}

template <bool IsForward, class Chunk>
void launch_chunks(const Context& context, const Attention& a, Arguments all) {
    const int64_t chunks = divide_up(all.result_size, Chunk::size);
    const int64_t tiles = divide_up(all.own_rows, Rows::size);
    all.chunks = Divider(chunks);
    all.own_tiles = Divider(tiles);
    launch(
        size_of(a.type) == 4 ? walk<uint32_t, Chunk, IsForward> : walk<uint16_t, Chunk, IsForward>,
        a.batch * all.own_heads.divisor * tiles * chunks, context, all);
}

// Each chunk of the result's features computes the scores anew.
using WideChunk = Side<128, 8>;

template <bool IsForward>
void launch_walk(const Context& context, const Attention& a, const Arguments& all) {
    if (all.result_size <= 64) {
        launch_chunks<IsForward, Side<64, 4>>(context, a, all);
    } else {
        launch_chunks<IsForward, WideChunk>(context, a, all);
    }
}

}  // namespace
}  // namespace attention

void require_sizes(const Attention& a) {
    using namespace attention;
    count_queries(a);
    require(a.key_heads > 0 && a.heads > 0 && a.heads % a.key_heads == 0,
            "the keys' heads do not divide the queries' heads");
    if (std::min(a.key_size, a.value_size) == 0 || a.key_size % 4 != 0 || a.value_size % 4 != 0) {
        throw Unsupported("a head's size must be a multiple of 4; pad it with zeros");
    }
    const int64_t tiles = a.batch * std::max(a.heads * divide_up(a.queries, Rows::size),
                                             a.key_heads * divide_up(a.keys, Rows::size));
    if (tiles > max_groups / divide_up(std::max(a.key_size, a.value_size), WideChunk::size)) {
        throw Unsupported("it needs more than 2^23 work-groups; use a smaller batch");
    }
}

void attend(const Context& context, const Attention& a) {
    using namespace attention;
    validate(a);
    launch_walk<true>(context, a, arguments_of(a, Owner::queries, a.value, a.output, a.value_size));
}

size_t workspace_bytes(const Attention& a) { return attention::count_queries(a) * sizeof(float); }

void attend_backward(const Context& context, const Attention& a,
                     const AttentionGradients& gradients) {
    using namespace attention;
    validate(a);
    const int64_t queries = count_queries(a);
    require_rows(gradients.output, queries);
    for (const Heads* heads : {&gradients.query, &gradients.key, &gradients.value}) {
        if (heads->data != nullptr) require_rows(*heads, 0);
    }
    require(a.statistics != nullptr || queries == 0, "the forward pass's statistics are null");
    require_workspace(context, workspace_bytes(a));
    auto* const dots = static_cast<float*>(context.workspace);
    launch_each(
        dot_outputs, queries, context,
        {operand_of(a.output, size_of(a.type)), operand_of(gradients.output, size_of(a.type)),
         a.type, Divider(a.queries), Divider(a.heads), static_cast<uint32_t>(queries),
         static_cast<uint32_t>(a.value_size), dots});
    for (const Owner owner : {Owner::queries, Owner::keys}) {
        const Heads& result = owner == Owner::queries ? gradients.query : gradients.key;
        if (result.data == nullptr) continue;
        Arguments all =
            arguments_of(a, owner, owner == Owner::queries ? a.key : a.query, result, a.key_size);
        all.slopes = pair_of(a, owner, gradients.output, a.value, a.value_size);
        all.result_scale = a.scale;
        all.dots = dots;
        launch_walk<false>(context, a, all);
    }
    if (gradients.value.data == nullptr) return;
    Arguments all = arguments_of(a, Owner::keys, gradients.output, gradients.value, a.value_size);
    all.dots = dots;
    launch_walk<false>(context, a, all);
}

}  // namespace kernels
