// The GPU's side of product.h. Offsets and coordinates are unsigned, and wrap where they are
// negative.
#pragma once

#include <type_traits>

#include "ops/tile.h"

namespace kernels::product {

// A coordinate that is outside any bounds, whatever is added to it.
constexpr uint32_t nowhere = 1U << 30;

// What a column or a step of the depth adds to an element's place in the right operand.
struct alignas(16) Place {
    uint32_t offset;
    uint32_t at[3];
};

struct Axis {
    struct Step {
        Divider size;
        uint32_t right_stride, other_stride, moves[3];
    };

    Step digits[4];
    uint32_t digit_count;
    uint32_t count;

    // Adds the index's share to `place`, and returns its offset in the other array.
    INLINE uint32_t locate(uint32_t index, Place& place) const {
        const bool exists = index < count;
        uint32_t other = 0;
#pragma unroll 1
        for (uint32_t i = 0; i < digit_count; ++i) {
            const Step& step = digits[i];
            const uint32_t digit = step.size.take(index);
            other += digit * step.other_stride;
            place.offset += digit * step.right_stride;
            for (int d = 0; d < 3; ++d) place.at[d] += digit * step.moves[d];
        }
        if (!exists) place.at[2] = nowhere;
        return other;
    }
};

struct Operand {
    void* data;
    uint32_t start, group_stride, row_stride;

    INLINE uint32_t offset(uint32_t group, uint32_t row) const {
        return start + group * group_stride + row * row_stride;
    }
};

struct Arguments {
    Operand left, right, output;
    const void* bias;
    Type type, output_type;
    // Whether threads fetch side by side along the depth, and not along the rows or the columns.
    uint32_t left_along_depth, right_along_depth;
    Axis columns, depth;
    uint32_t origin[3], bounds[3];
    // Whether the first coordinate is always within its bounds, as with images.
    uint32_t is_flat;
    Divider rows, groups, row_tiles, column_tiles;
    uint32_t first_block;
    // The depth is cut into parts. If there are several, each leaves all of its sums in `partial`.
    uint32_t parts, part_depth;
    float* partial;
    uint32_t outputs;
};

// Which of a panel's values a thread fetches. They share either their step or their index, and
// follow each other in the other.
template <class Along>
struct Run {
    static constexpr uint32_t length = (Along::size * tile_depth + threads - 1) / threads;

    bool along_depth;
    uint32_t step, index;
    uint32_t bits[length] = {};

    INLINE explicit Run(uint32_t is_along_depth)
        : along_depth(is_along_depth != 0),
          step(along_depth ? threadIdx.x % tile_depth : threadIdx.x / Along::size * length),
          index(along_depth ? threadIdx.x / tile_depth * length : threadIdx.x % Along::size) {}

    static INLINE bool exists() {
        return Along::size * tile_depth >= threads || threadIdx.x < Along::size * tile_depth;
    }

    // Where a table has what the values share. `slot` is the place of the panel's first step.
    INLINE uint32_t common_entry(uint32_t slot) const {
        return along_depth ? slot + step : threads + index;
    }

    // Where it has what the first has of its own.
    INLINE uint32_t own_entry(uint32_t slot) const {
        return along_depth ? threads + index : slot + step;
    }

    // `locate` sets the i-th value's offset, and returns false where it is a zero instead.
    template <class Bits, class Locate>
    INLINE void fetch(const void* data, Locate locate) {
        // So many reads of the tables are under way at once.
        constexpr uint32_t batch = length < 4 ? length : 4;
        // The bytes of 16-bit elements can be counted in 32 bits.
        using Bytes = std::conditional_t<sizeof(Bits) == 2, uint32_t, uint64_t>;
        Address start = address_of(data);
        compute_here(start);
#pragma unroll
        for (uint32_t first = 0; first < length; first += batch) {
            uint32_t offsets[batch];
            bool inside[batch];
            for (uint32_t i = 0; i < batch; ++i) inside[i] = locate(first + i, offsets[i]);
            for (uint32_t& offset : offsets) compute_here(offset);
            for (uint32_t i = 0; i < batch; ++i) {
                const Address from = start + offsets[i] * Bytes{sizeof(Bits)};
                bits[first + i] = inside[i] ? *pointer_to<const Bits>(from) : 0;
            }
        }
    }

    template <class Bits>
    INLINE void stash(Type type, typename Along::Panel& panel) const {
        if (!exists()) return;
        float values[length];
        to_floats<Bits>(type, bits, values);
        const uint32_t first = Along::place(step, index);
        if (!along_depth) {
#pragma unroll
            for (uint32_t i = 0; i < length; ++i) {
                panel.values[first + Along::place(i, 0)] = values[i];
            }
            keep_branch();
            return;
        }
        constexpr uint32_t width = length < 4 ? length : 4;
#pragma unroll
        for (uint32_t i = 0; i < length; i += width)
            panel.template put<width>(first + i, values + i);
    }
};

// One work-group's share.
template <class Bits, class Rows, class Columns>
class Tile {
  public:
    struct Shared {
        typename Rows::Panel left;
        typename Columns::Panel right;
        // Locating an index takes divisions, so each is done once, by one thread. The steps of the
        // depth come first, and then the columns or the rows.
        Place places[threads + Columns::size];
        uint32_t left_offsets[threads + Rows::size];
        uint32_t output_offsets[Columns::size];
    };

    INLINE Tile(const Arguments& all, Shared& shared)
        : all_(all), shared_(shared), left_(all.left_along_depth), right_(all.right_along_depth) {
        uint32_t block = all.first_block + blockIdx.x;
        first_row_ = all.row_tiles.take(block) * Rows::size;
        first_column_ = all.column_tiles.take(block) * Columns::size;
        group_ = all.groups.take(block);
        part_ = block;
    }

    INLINE void run() {
        locate_rows();
        locate_columns();
        const uint32_t begin = part_ * all_.part_depth;
        const uint32_t length = lesser(all_.part_depth, all_.depth.count - begin);
        // The next tile is fetched before the one in the LDS is multiplied.
        for (uint32_t done = 0;; done += tile_depth) {
            if (done % threads == 0) locate_depth(begin + done);
            if (done < length) {
                if (all_.is_flat != 0) {
                    fetch_right<1>(done % threads);
                } else {
                    fetch_right<0>(done % threads);
                }
                fetch_left(done % threads, length - done);
            }
            if (done > 0) {
                sums_.add(shared_.left, shared_.right,
                          lesser(tile_depth, length + tile_depth - done));
            }
            if (done >= length) break;
            __syncthreads();
            left_.template stash<Bits>(all_.type, shared_.left);
            right_.template stash<Bits>(all_.type, shared_.right);
            __syncthreads();
        }
        if (all_.bias != nullptr && part_ == 0) add_bias();
        write();
    }

  private:
    // Rows past the end repeat the last, and are not written.
    INLINE void locate_rows() {
        if (threadIdx.x >= Rows::size) return;
        const uint32_t row = lesser(first_row_ + threadIdx.x, all_.rows.divisor - 1);
        shared_.left_offsets[threads + threadIdx.x] = all_.left.offset(group_, row);
    }

    INLINE void locate_columns() {
        if (threadIdx.x >= Columns::size) return;
        Place place{all_.right.offset(group_, 0), {all_.origin[0], all_.origin[1], all_.origin[2]}};
        shared_.output_offsets[threadIdx.x] =
            all_.columns.locate(first_column_ + threadIdx.x, place);
        shared_.places[threads + threadIdx.x] = place;
    }

    INLINE void locate_depth(uint32_t first) {
        Place place{};
        shared_.left_offsets[threadIdx.x] = all_.depth.locate(first + threadIdx.x, place);
        shared_.places[threadIdx.x] = place;
        __syncthreads();
    }

    INLINE void fetch_left(uint32_t slot, uint32_t remaining) {
        if (!left_.exists()) return;
        const uint32_t common = shared_.left_offsets[left_.common_entry(slot)];
        left_.template fetch<Bits>(all_.left.data, [&](uint32_t i, uint32_t& offset) {
            offset = common + shared_.left_offsets[left_.own_entry(slot) + i];
            return left_.step + (left_.along_depth ? 0 : i) < remaining;
        });
    }

    template <int FirstTested>
    INLINE void fetch_right(uint32_t slot) {
        const Place a = shared_.places[right_.common_entry(slot)];
        right_.template fetch<Bits>(all_.right.data, [&](uint32_t i, uint32_t& offset) {
            const Place b = shared_.places[right_.own_entry(slot) + i];
            offset = a.offset + b.offset;
            bool inside = true;
            for (int d = FirstTested; d < 3; ++d) inside &= a.at[d] + b.at[d] < all_.bounds[d];
            return inside;
        });
    }

    INLINE void add_bias() {
        const Type type = sizeof(Bits) == 4 ? Type::float32 : all_.type;
#pragma unroll
        for (uint32_t i = 0; i < Rows::each; ++i) {
            const uint32_t row = lesser(first_row_ + sums_.far_index(i), all_.rows.divisor - 1);
            const Bits bits = static_cast<const Bits*>(all_.bias)[group_ * all_.rows.divisor + row];
            for (float& sum : sums_.at[i]) sum += to_float(type, bits);
        }
    }

    INLINE void write() {
        const bool is_part = all_.parts > 1;
        const uint32_t count = all_.columns.count;
        const Operand parts{all_.partial, part_ * all_.outputs, all_.rows.divisor * count, count};
        const Operand to = is_part ? parts : all_.output;
        if (sizeof(Bits) == 4 || is_part || all_.output_type == Type::float32) {
            write_as<Type::float32>(to, is_part);
        } else if (all_.output_type == Type::float16) {
            write_as<Type::float16>(to, false);
        } else {
            write_as<Type::bfloat16>(to, false);
        }
    }

    template <Type Output>
    INLINE void write_as(const Operand& to, bool is_part) {
        const Array array{to.data, Output};
#pragma unroll
        for (uint32_t j = 0; j < Columns::each; ++j) {
            const uint32_t index = sums_.near_index(j);
            const uint32_t column = first_column_ + index;
            const uint32_t offset = is_part ? column : shared_.output_offsets[index];
#pragma unroll
            for (uint32_t i = 0; i < Rows::each; ++i) {
                const uint32_t row = first_row_ + sums_.far_index(i);
                if (row < all_.rows.divisor && column < all_.columns.count) {
                    array.store(to.offset(group_, row) + offset, sums_.at[i][j]);
                }
            }
        }
    }

    const Arguments& all_;
    Shared& shared_;
    uint32_t first_row_, first_column_, group_, part_;
    Run<Rows> left_;
    Run<Columns> right_;
    Sums<Rows, Columns> sums_;
};

static KERNEL add_parts(Arguments all) {
    uint32_t number = thread_number();
    if (number >= all.outputs) return;
    float sum = 0;
    for (uint32_t part = 0; part < all.parts; ++part) {
        sum += all.partial[part * all.outputs + number];
    }
    const uint32_t column = all.column_tiles.take(number);
    const uint32_t row = all.rows.take(number);
    Place unused{};
    const uint32_t offset = all.output.offset(number, row) + all.columns.locate(column, unused);
    Array{all.output.data, all.output_type}.store(offset, sum);
}

}  // namespace kernels::product
