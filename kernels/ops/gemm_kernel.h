// A product of two matrices, tile by tile. One kernel serves all four layouts.
#pragma once

#include "ops/gemm_arguments.h"

namespace kernels::gemm {

// How many neighbours in memory a thread fetches at once. The matrix's side must be no shorter.
template <class Along>
constexpr uint32_t fetch_width = Along::size >= 64 ? 4 : 1;

// Returns which row or column of the matrix a place in a tile stands for. A pack that would cross
// the matrix's edge is moved back inside, so that no load needs a test. Some places then repeat
// others, and their sums are dropped.
template <class Along>
INLINE uint32_t source_of(uint32_t index, uint32_t size) {
    constexpr uint32_t width = fetch_width<Along>;
    return lesser(index - index % width, size - width) + index % width;
}

// An operand's way from memory, through registers, into its panel.
template <class Bits, class Along>
class Fetcher {
    static constexpr uint32_t width = fetch_width<Along>;
    static constexpr uint32_t loads = Along::size * tile_depth / (threads * width);
    static constexpr uint32_t pack_words = (width * sizeof(Bits) + 3) / 4;
    // The threads that lie side by side in memory, in either layout.
    static constexpr uint32_t depth_lanes = tile_depth / width;
    static constexpr uint32_t side_lanes = Along::size / width;

  public:
    INLINE Fetcher(const Operand& operand, Address start, uint32_t first, uint32_t size)
        : along_depth_(operand.depth_stride == 1),
          step_bytes_(uint64_t{operand.depth_stride} * sizeof(Bits)) {
        place_ = Along::place(step(0), index(0));
#pragma unroll
        for (uint32_t n = 0; n < loads; ++n) {
            const uint32_t source = source_of<Along>(first + index(n), size);
            next_[n] = start + operand.offset(source, step(n)) * sizeof(Bits);
        }
    }

    INLINE void fetch() {
#pragma unroll
        for (uint32_t n = 0; n < loads; ++n) {
            load(n, pointer_to<const Bits>(next_[n]));
            next_[n] += tile_depth * step_bytes_;
        }
    }

    // Fetches the steps that lie `ahead`, and fills the panel up with zeros.
    INLINE void fetch_last(uint32_t ahead, uint32_t steps) {
        const auto from = [&](uint32_t n) {
            return pointer_to<const Bits>(next_[n] + ahead * step_bytes_);
        };
        for (uint32_t& word : words_) word = 0;
        const uint32_t whole = along_depth_ ? steps - steps % width : steps;
#pragma unroll
        for (uint32_t n = 0; n < loads; ++n) {
            if (step(n) < whole) load(n, from(n));
        }
        if (whole == steps || step(0) != whole) return;
        // These packs cross the end of the depth.
        constexpr uint32_t each = width / pack_words;
#pragma unroll
        for (uint32_t i = 0; i + 1 < width; ++i) {
            if (whole + i >= steps) continue;
#pragma unroll
            for (uint32_t n = 0; n < loads; ++n) {
                words_[n * pack_words + i / each] |= uint32_t{from(n)[i]} << i % each * 16;
            }
        }
    }

    INLINE void stash(Type type, typename Along::Panel& panel) const {
        float values[loads * width];
        to_floats<Bits>(type, words_, values);
        if (along_depth_) {
#pragma unroll
            for (uint32_t i = 0; i < loads * width; ++i) {
                const uint32_t further = Along::place(i % width, i / width * threads / depth_lanes);
                panel.values[place_ + further] = values[i];
            }
            keep_branch();
            return;
        }
        static_assert(threads / side_lanes % 4 == 0,
                      "places add up only over whole fours of steps");
#pragma unroll
        for (uint32_t n = 0; n < loads; ++n) {
            panel.template put<width>(place_ + Along::place(n * threads / side_lanes, 0),
                                      values + n * width);
        }
    }

  private:
    INLINE void load(uint32_t n, const Bits* from) {
        uint32_t words[pack_words] = {};
        __builtin_memcpy(words, from, width * sizeof(Bits));
#pragma unroll
        for (uint32_t i = 0; i < pack_words; ++i) words_[n * pack_words + i] = words[i];
    }

    // Where the thread's n-th pack begins.
    INLINE uint32_t step(uint32_t n) const {
        return along_depth_ ? threadIdx.x % depth_lanes * width
                            : threadIdx.x / side_lanes + n * (threads / side_lanes);
    }

    INLINE uint32_t index(uint32_t n) const {
        return along_depth_ ? threadIdx.x / depth_lanes + n * (threads / depth_lanes)
                            : threadIdx.x % side_lanes * width;
    }

    bool along_depth_;
    uint64_t step_bytes_;
    uint32_t place_;
    Address next_[loads];
    uint32_t words_[loads * pack_words];
};

template <class Bits, class Rows, class Columns>
class Tile {
  public:
    struct Shared {
        typename Rows::Panel a;
        typename Columns::Panel b;
    };

    INLINE Tile(const Arguments& all, Shared& shared)
        : all_(all), shared_(shared), share_(all, blockIdx.x) {}

    INLINE void run() {
        if (share_.length > 0) accumulate();
        const Output to = Output::of_group(all_, share_);
        if (share_.first_row + Rows::size > all_.rows ||
            share_.first_column + Columns::size > all_.columns) {
            write_edge(to);
        } else if (sizeof(Bits) == 4 || to.type == Type::float32) {
            write_whole<Type::float32, uint32_t>(to);
        } else if (to.type == Type::float16) {
            write_whole<Type::float16, uint16_t>(to);
        } else {
            write_whole<Type::bfloat16, uint16_t>(to);
        }
    }

  private:
    INLINE Address start(const Operand& operand) const {
        return all_.start(operand, share_.batch) + operand.offset(0, share_.begin) * sizeof(Bits);
    }

    INLINE void accumulate() {
        Fetcher<Bits, Rows> a(all_.a, start(all_.a), share_.first_row, all_.rows);
        Fetcher<Bits, Columns> b(all_.b, start(all_.b), share_.first_column, all_.columns);
        // The last steps may not fill a panel. They come first, so that the loop needs no tests.
        uint32_t steps = (share_.length - 1) % tile_depth + 1;
        uint32_t rest = share_.length - steps;
        a.fetch_last(rest, steps);
        b.fetch_last(rest, steps);
        for (;; rest -= tile_depth, steps = tile_depth) {
            a.stash(all_.type, shared_.a);
            b.stash(all_.type, shared_.b);
            __syncthreads();
            // The next panels are under way while these are multiplied.
            if (rest > 0) {
                a.fetch();
                b.fetch();
            }
            sums_.add(shared_.b, shared_.a, steps);
            __syncthreads();
            if (rest == 0) break;
        }
    }

    // The rows of c and d are contiguous here.
    template <Type Element, class OutputBits>
    INLINE void write_whole(const Output& to) const {
        const auto offset = [](const Operand& of, uint32_t row, uint32_t column) {
            return (row + uint64_t{column} * of.depth_stride) * sizeof(OutputBits);
        };
        const Address c = to.c.data + offset(to.c, sums_.near_index(0), sums_.far_index(0));
        const Address d = to.d.data + offset(to.d, sums_.near_index(0), sums_.far_index(0));
#pragma unroll
        for (uint32_t j = 0; j < Columns::each; ++j) {
#pragma unroll
            for (uint32_t i = 0; i < Rows::each; i += Rows::width) {
                const uint32_t row = Rows::index(0, i);
                const uint32_t column = Columns::index(0, j);
                to.store_as<Element, OutputBits, Rows::width>(
                    c + offset(to.c, row, column), d + offset(to.d, row, column), sums_.at[j] + i);
            }
        }
    }

    // Each thread's j-th column goes through the LDS, where a loop can pick those that count.
    INLINE void write_edge(const Output& to) const {
        static_assert(sizeof(Shared) >= sizeof(float) * threads * Rows::each);
        float* own = reinterpret_cast<float*>(&shared_) + threadIdx.x;
#pragma unroll
        for (uint32_t j = 0; j < Columns::each; ++j) {
            const uint32_t column =
                kept<Columns>(share_.first_column, sums_.far_index(j), all_.columns);
            if (column == dropped) continue;
#pragma unroll
            for (uint32_t i = 0; i < Rows::each; ++i) own[i * threads] = sums_.at[j][i];
            const Address c = to.c.data + to.bytes(to.c.offset(0, column));
            const Address d = to.d.data + to.bytes(to.d.offset(0, column));
#pragma unroll 1
            for (uint32_t i = 0; i < Rows::each; ++i) {
                const uint32_t row = kept<Rows>(share_.first_row, sums_.near_index(i), all_.rows);
                if (row == dropped) continue;
                to.store<1>(c + to.bytes(row), d + to.bytes(row), own + i * threads);
            }
        }
    }

    static constexpr uint32_t dropped = ~0U;

    // Returns the place from the tile's corner where a sum belongs, unless it repeats another.
    template <class Along>
    static INLINE uint32_t kept(uint32_t first, uint32_t index, uint32_t size) {
        const uint32_t source = source_of<Along>(first + index, size);
        return source >= first + index - index % fetch_width<Along> ? source - first : dropped;
    }

    const Arguments& all_;
    Shared& shared_;
    Share share_;
    Sums<Columns, Rows> sums_;
};

}  // namespace kernels::gemm
