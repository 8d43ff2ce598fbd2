// The GPU's side of attention.h. A work-group owns a tile of rows, and walks through the tiles of
// the other side: queries through keys, or for two of the gradients keys through queries. At each
// it computes scores, turns them into weights, and adds up the other side's rows by those.
#pragma once

#include <cmath>

#include "ops/tile.h"

namespace kernels::attention {

using Rows = Side<64, 4>;
// Each thread's far values are of the other side, and its near ones of the own.
using Scores = Sums<Rows, Rows>;

// The strides count bytes.
struct Operand {
    char* data;
    int64_t batch_stride, head_stride, row_stride;

    INLINE char* row(uint32_t batch, uint32_t head, uint32_t index) const {
        return data + batch * batch_stride + head * head_stride + index * row_stride;
    }
};

// Two operands whose rows' dot products are wanted.
struct Pair {
    Operand own, other;
    uint32_t size;
};

struct Arguments {
    // The second gives the gradients of the weights. Without it, the weights themselves are used.
    Pair scores, slopes;
    Operand summed, result;
    uint32_t result_size;
    float result_scale;
    uint32_t own_rows, other_rows, owns_queries;
    // A work-group for each of these, and each of the batch.
    Divider chunks, own_tiles, own_heads;
    // How many heads of queries share one of keys.
    Divider sharing;
    uint32_t query_heads;
    // Its rows are the own side's.
    Operand mask;
    int64_t mask_other_stride;
    uint32_t mask_is_bool, is_causal;
    Type type, mask_type;
    float scale;
    // For each query, its greatest score and the inverse of its sum of exponentials.
    float* statistics;
    // For each query, the dot product of its output and that one's gradient.
    float* dots;
};

// Four features of a row, or zeros.
template <class Bits>
struct Features {
    uint32_t words[sizeof(Bits)];

    INLINE void fetch(const char* row, uint32_t first, bool exists) {
        uint32_t found[sizeof(Bits)] = {};
        const Bits* from = reinterpret_cast<const Bits*>(row) + first;
        if (exists) __builtin_memcpy(found, from, sizeof found);
        for (uint32_t i = 0; i < sizeof(Bits); ++i) words[i] = found[i];
    }

    INLINE Pack<4> values(Type type) const {
        Pack<4> pack;
        to_floats<Bits>(type, words, pack.at);
        return pack;
    }
};

// `Chunk` is the work-group's share of the result's features.
template <class Bits, class Chunk>
class Walk {
  public:
    struct Shared {
        Rows::Panel weights[Rows::size / tile_depth];
        // The panels of a pair, or one of the summed rows, or a value of each lane for each row.
        union {
            Rows::Panel pair[2];
            typename Chunk::Panel summed;
            Pack<4> lanes[Rows::lanes][Rows::lanes];
        };
    };

    INLINE Walk(const Arguments& all, Shared& shared) : all_(all), shared_(shared) {
        batch_ = blockIdx.x;
        first_feature_ = all.chunks.take(batch_) * Chunk::size;
        first_own_ = all.own_tiles.take(batch_) * Rows::size;
        head_ = all.own_heads.take(batch_);
    }

    INLINE void forward() {
        float greatest[4] = {-INFINITY, -INFINITY, -INFINITY, -INFINITY};
        float totals[4] = {};
        other_head_ = all_.sharing.divide(head_);
        for (first_other_ = 0; first_other_ < end(); first_other_ += Rows::size) {
            Scores scores = masked_scores(head_);
            fetch_summed(0);
            Pack<4> top;
            for (uint32_t j = 0; j < 4; ++j) {
                top.at[j] = greatest[j];
                for (const auto& line : scores.at) top.at[j] = fmaxf(top.at[j], line[j]);
            }
            top = across_lanes(top, [](float a, float b) { return fmaxf(a, b); });
#pragma unroll
            for (uint32_t j = 0; j < 4; ++j) {
                const float shrink = exponential(greatest[j], top.at[j]);
                greatest[j] = top.at[j];
                totals[j] *= shrink;
                for (auto& line : sums_.at) line[j] *= shrink;
                for (auto& line : scores.at) totals[j] += line[j] = exponential(line[j], top.at[j]);
            }
            add_up(scores);
        }
        Pack<4> factors = across_lanes({{totals[0], totals[1], totals[2], totals[3]}},
                                       [](float a, float b) { return a + b; });
        const bool keeps = all_.statistics != nullptr && first_feature_ == 0;
#pragma unroll
        for (uint32_t j = 0; j < 4; ++j) {
            factors.at[j] = factors.at[j] == 0 ? 0 : 1 / factors.at[j];
            if (keeps && thread_ < Rows::lanes && own(j) < all_.own_rows) {
                float* kept = all_.statistics + 2 * size_t{query_number(head_, own(j))};
                kept[0] = greatest[j];
                kept[1] = factors.at[j];
            }
        }
        write(factors);
    }

    INLINE void backward() {
        const bool owns_queries = all_.owns_queries != 0;
        const uint32_t heads = owns_queries ? 1 : all_.sharing.divisor;
        for (uint32_t member = 0; member < heads; ++member) {
            other_head_ = owns_queries ? all_.sharing.divide(head_) : head_ * heads + member;
            first_other_ = all_.is_causal != 0 && !owns_queries ? first_own_ : 0;
            for (; first_other_ < end(); first_other_ += Rows::size) {
                add_gradients(owns_queries ? head_ : other_head_);
            }
        }
        const float scale = all_.result_scale;
        write({{scale, scale, scale, scale}});
    }

  private:
    static constexpr uint32_t summed_loads = Chunk::size / 64;

    // Returns the end of the other side's rows that the tile can see.
    INLINE uint32_t end() const {
        if (all_.is_causal == 0 || all_.owns_queries == 0) return all_.other_rows;
        return lesser(all_.other_rows, first_own_ + Rows::size);
    }

    // Makes the compiler derive places anew, for which registers would not suffice between uses.
    INLINE void forget_places() { compute_here(thread_); }

    INLINE uint32_t own(uint32_t j) const {
        return first_own_ + Rows::index(thread_ % Rows::lanes, j);
    }
    INLINE uint32_t other(uint32_t i) const {
        return first_other_ + Rows::index(thread_ / Rows::lanes, i);
    }
    INLINE uint32_t queries() const {
        return all_.owns_queries != 0 ? all_.own_rows : all_.other_rows;
    }

    INLINE uint32_t query_number(uint32_t head, uint32_t query) const {
        return (batch_ * all_.query_heads + head) * queries() + query;
    }

    // A hidden score has no weight, even where all are hidden.
    static INLINE float exponential(float score, float greatest) {
        return score == -INFINITY ? 0 : __expf(score - greatest);
    }

    template <class Combine>
    INLINE Pack<4> across_lanes(Pack<4> values, Combine combine) const {
        const uint32_t near = thread_ % Rows::lanes;
        shared_.lanes[thread_ / Rows::lanes][near] = values;
        __syncthreads();
        values = shared_.lanes[0][near];
#pragma unroll 3
        for (uint32_t lane = 1; lane < Rows::lanes; ++lane) {
            const Pack<4> next = shared_.lanes[lane][near];
            for (uint32_t j = 0; j < 4; ++j) values.at[j] = combine(values.at[j], next.at[j]);
        }
        __syncthreads();
        return values;
    }

    INLINE Scores dot_products(const Pair& pair) {
        forget_places();
        const uint32_t index = thread_ / 4;
        const uint32_t step = thread_ % 4 * 4;
        // Rows past the end repeat the last.
        const char* rows[2] = {
            pair.other.row(batch_, other_head_, lesser(first_other_ + index, all_.other_rows - 1)),
            pair.own.row(batch_, head_, lesser(first_own_ + index, all_.own_rows - 1))};
        Features<Bits> next[2];
        for (uint32_t n = 0; n < 2; ++n) next[n].fetch(rows[n], step, step < pair.size);
        Scores found;
        for (uint32_t done = 0; done < pair.size; done += tile_depth) {
            const uint32_t ahead = done + tile_depth + step;
#pragma unroll
            for (uint32_t n = 0; n < 2; ++n) {
                const Pack<4> pack = next[n].values(all_.type);
                for (uint32_t i = 0; i < 4; ++i) {
                    shared_.pair[n].values[Rows::place(step, index) + Rows::place(i, 0)] =
                        pack.at[i];
                }
            }
            __syncthreads();
            for (uint32_t n = 0; n < 2; ++n) next[n].fetch(rows[n], ahead, ahead < pair.size);
            found.add(shared_.pair[0], shared_.pair[1], lesser(tile_depth, pair.size - done));
            __syncthreads();
        }
        forget_places();
        return found;
    }

    INLINE Scores masked_scores(uint32_t query_head) {
        Scores scores = dot_products(all_.scores);
        for (auto& line : scores.at) {
            for (float& score : line) score *= all_.scale;
        }
        if (all_.mask.data != nullptr) {
            if (all_.mask_is_bool != 0) {
                apply_mask<uint8_t>(scores, query_head);
            } else if (all_.mask_type == Type::float32) {
                apply_mask<uint32_t>(scores, query_head);
            } else {
                apply_mask<uint16_t>(scores, query_head);
            }
        }
        const bool is_diagonal = all_.is_causal != 0 && first_other_ == first_own_;
        if (!is_diagonal && first_other_ + Rows::size <= all_.other_rows) return scores;
#pragma unroll
        for (uint32_t j = 0; j < 4; ++j) {
            // The other side's rows that this one sees.
            uint32_t from = 0;
            uint32_t to = all_.other_rows;
            if (is_diagonal && all_.owns_queries != 0) to = lesser(to, own(j) + 1);
            if (is_diagonal && all_.owns_queries == 0) from = own(j);
            for (uint32_t i = 0; i < 4; ++i) {
                if (other(i) < from || other(i) >= to) scores.at[i][j] = -INFINITY;
            }
        }
        return scores;
    }

    template <class MaskBits>
    INLINE void apply_mask(Scores& scores, uint32_t query_head) const {
#pragma unroll
        for (uint32_t j = 0; j < 4; ++j) {
            const char* row = all_.mask.row(batch_, query_head, lesser(own(j), all_.own_rows - 1));
#pragma unroll
            for (uint32_t i = 0; i < 4; ++i) {
                const int64_t offset =
                    lesser(other(i), all_.other_rows - 1) * all_.mask_other_stride;
                const uint32_t bits = *reinterpret_cast<const MaskBits*>(row + offset);
                if (sizeof(MaskBits) > 1) {
                    scores.at[i][j] += to_float(all_.mask_type, bits);
                } else if (bits == 0) {
                    scores.at[i][j] = -INFINITY;
                }
            }
        }
    }

    INLINE void add_gradients(uint32_t query_head) {
        Scores weights = masked_scores(query_head);
        const bool owns_queries = all_.owns_queries != 0;
        float dots[4];
        float greatest[4];
        float factors[4];
#pragma unroll
        for (uint32_t n = 0; n < 4; ++n) {
            const uint32_t query = lesser(owns_queries ? own(n) : other(n), queries() - 1);
            const size_t number = query_number(query_head, query);
            greatest[n] = all_.statistics[2 * number];
            factors[n] = all_.statistics[2 * number + 1];
            dots[n] = all_.dots[number];
        }
        const auto for_each_score = [&](auto visit) {
#pragma unroll
            for (uint32_t n = 0; n < 16; ++n) {
                const auto of_query = [&](const float* values) {
                    const float if_own = values[n % 4];
                    const float if_other = values[n / 4];
                    return owns_queries ? if_own : if_other;
                };
                visit(n / 4, n % 4, of_query);
            }
        };
        for_each_score([&](uint32_t i, uint32_t j, auto of_query) {
            weights.at[i][j] =
                exponential(weights.at[i][j], of_query(greatest)) * of_query(factors);
        });
        if (all_.slopes.size > 0) {
            const Scores slopes = dot_products(all_.slopes);
            for_each_score([&](uint32_t i, uint32_t j, auto of_query) {
                weights.at[i][j] *= slopes.at[i][j] - of_query(dots);
            });
        }
        fetch_summed(0);
        add_up(weights);
    }

    INLINE void fetch_summed(uint32_t done) {
        const uint32_t index = first_other_ + done + thread_ / 16;
        const char* row = all_.summed.row(batch_, other_head_, index);
#pragma unroll
        for (uint32_t n = 0; n < summed_loads; ++n) {
            const uint32_t feature = first_feature_ + n * 64 + thread_ % 16 * 4;
            summed_[n].fetch(row, feature, index < all_.other_rows && feature < all_.result_size);
        }
    }

    // The first panel of the summed rows must be under way.
    INLINE void add_up(const Scores& weights) {
        forget_places();
        const uint32_t far = other(0) - first_other_;
        Rows::Panel& panel = shared_.weights[far / tile_depth];
#pragma unroll
        for (uint32_t i = 0; i < 4; ++i) {
            const uint32_t first = Rows::place(far % tile_depth, own(0) - first_own_);
            panel.put<4>(first + Rows::place(i, 0), weights.at[i]);
        }
        const uint32_t rows = lesser(Rows::size, all_.other_rows - first_other_);
        for (uint32_t done = 0; done < rows; done += tile_depth) {
#pragma unroll
            for (uint32_t n = 0; n < summed_loads; ++n) {
                const uint32_t place = Chunk::place(thread_ / 16, n * 64 + thread_ % 16 * 4);
                shared_.summed.template put<4>(place, summed_[n].values(all_.type).at);
            }
            __syncthreads();
            if (done + tile_depth < rows) fetch_summed(done + tile_depth);
            sums_.add(shared_.summed, shared_.weights[done / tile_depth],
                      lesser(tile_depth, rows - done));
            __syncthreads();
        }
    }

    INLINE void write(const Pack<4>& factors) const {
#pragma unroll
        for (uint32_t j = 0; j < 4; ++j) {
            Bits* row = reinterpret_cast<Bits*>(all_.result.row(batch_, head_, own(j)));
#pragma unroll
            for (uint32_t first = 0; first < Chunk::each; first += 4) {
                const uint32_t feature = first_feature_ + sums_.far_index(first);
                if (own(j) >= all_.own_rows || feature >= all_.result_size) continue;
                for (uint32_t i = 0; i < 4; ++i) {
                    const float value = sums_.at[first + i][j] * factors.at[j];
                    row[feature + i] =
                        sizeof(Bits) == 4 ? __float_as_uint(value) : to_16_bits(all_.type, value);
                }
            }
        }
    }

    const Arguments& all_;
    Shared& shared_;
    uint32_t batch_, head_, first_own_, first_feature_;
    uint32_t thread_ = threadIdx.x;
    uint32_t other_head_ = 0, first_other_ = 0;
    Features<Bits> summed_[summed_loads];
    Sums<Chunk, Rows> sums_;
};

template <class Bits, class Chunk, bool IsForward>
KERNEL walk(Arguments all) {
    __shared__ typename Walk<Bits, Chunk>::Shared shared;
    Walk<Bits, Chunk> work(all, shared);
    if constexpr (IsForward) {
        work.forward();
    } else {
        work.backward();
    }
}

struct DotArguments {
    Operand output, gradient;
    Type type;
    Divider queries, heads;
    uint32_t count, size;
    float* dots;
};

static KERNEL dot_outputs(DotArguments all) {
    uint32_t batch = thread_number();
    if (batch >= all.count) return;
    const uint32_t query = all.queries.take(batch);
    const uint32_t head = all.heads.take(batch);
    const Array output{all.output.row(batch, head, query), all.type};
    const Array gradient{all.gradient.row(batch, head, query), all.type};
    float sum = 0;
#pragma unroll 4
    for (uint32_t i = 0; i < all.size; ++i) sum += output.load(i) * gradient.load(i);
    all.dots[thread_number()] = sum;
}

}  // namespace kernels::attention
