// What the kernels of gemm.h share: their arguments, their share of the work, and the last step.
#pragma once

#include "ops/gemm.h"
#include "ops/tile.h"

namespace kernels::gemm {

// The strides count elements. For c and d, the side is the rows and the depth is the columns.
struct Operand {
    Address data;
    uint64_t batch_bytes;
    uint32_t side_stride, depth_stride;

    INLINE uint64_t offset(uint32_t index, uint32_t step) const {
        return uint64_t{index} * side_stride + uint64_t{step} * depth_stride;
    }
};

// Tiles are numbered across bands of this many columns of tiles, so that those which are worked on
// at the same time share their operands in the cache.
constexpr uint32_t band_width = 8;

struct Arguments {
    Operand a, b, c, d;
    Gemm::Factor alpha, beta;
    Type type, output_type;
    uint32_t has_pointer_arrays;
    uint32_t rows, columns, depth;
    uint32_t tile_rows, tile_columns;
    Divider batch_tiles, band_tiles, last_band_width;
    uint32_t last_band;
    uint32_t first_tile;
    // The depth is cut into parts. If there are several, each work-group leaves a whole tile of
    // sums in `partial`.
    Divider launch_tiles;
    uint32_t parts, part_depth;
    Address partial;

    INLINE Address start(const Operand& operand, uint32_t batch) const {
        if (has_pointer_arrays != 0) return pointer_to<const Address>(operand.data)[batch];
        return operand.data + batch * operand.batch_bytes;
    }
};

INLINE float value_of(const Gemm::Factor& factor) {
    if (factor.pointer == nullptr) return factor.value;
    return *pointer_to<const float>(address_of(factor.pointer));
}

// A work-group's tile, and its part of the depth.
struct Share {
    uint32_t batch, first_row, first_column, begin, length;

    INLINE Share(const Arguments& all, uint32_t group) {
        batch = all.first_tile + all.launch_tiles.take(group);
        uint32_t band = all.batch_tiles.take(batch);
        uint32_t row = all.band_tiles.take(band);
        uint32_t column = row % band_width;
        if (band == all.last_band) {
            column = all.last_band_width.take(row);
        } else {
            row /= band_width;
        }
        first_row = row * all.tile_rows;
        first_column = (band * band_width + column) * all.tile_columns;
        begin = group * all.part_depth;
        length = value_of(all.alpha) == 0 ? 0 : lesser(all.part_depth, all.depth - begin);
    }
};

// Where a tile's sums go. Rows and columns count from the tile's corner.
struct Output {
    Operand c{}, d{};
    Type type = Type::float32;
    float alpha = 1, beta = 0;

    static INLINE Output result(const Arguments& all, const Share& share) {
        Output to{all.c, all.d, all.output_type, value_of(all.alpha), value_of(all.beta)};
        const auto corner = [&](const Operand& of) {
            return all.start(of, share.batch) +
                   to.bytes(of.offset(share.first_row, share.first_column));
        };
        if (to.beta != 0) to.c.data = corner(all.c);
        to.d.data = corner(all.d);
        return to;
    }

    static INLINE Output of_group(const Arguments& all, const Share& share) {
        if (all.parts == 1) return result(all, share);
        const uint32_t before = blockIdx.x * all.tile_rows * all.tile_columns;
        return {{}, {all.partial + before * sizeof(float), 0, 1, all.tile_rows}};
    }

    INLINE uint64_t bytes(uint64_t elements) const {
        return elements << (type == Type::float32 ? 2 : 1);
    }

    // Finishes sums that are neighbours in memory.
    template <uint32_t Count>
    INLINE void store(Address in_c, Address in_d, const float* sums) const {
        if (type == Type::float32) {
            store_as<Type::float32, uint32_t, Count>(in_c, in_d, sums);
        } else if (type == Type::float16) {
            store_as<Type::float16, uint16_t, Count>(in_c, in_d, sums);
        } else {
            store_as<Type::bfloat16, uint16_t, Count>(in_c, in_d, sums);
        }
    }

    template <Type Element, class Bits, uint32_t Count>
    INLINE void store_as(Address in_c, Address in_d, const float* sums) const {
        float values[Count];
        Bits bits[Count];
        for (uint32_t i = 0; i < Count; ++i) values[i] = alpha * sums[i];
        if (beta != 0) {
            for (uint32_t i = 0; i < Count; ++i) bits[i] = pointer_to<const Bits>(in_c)[i];
            for (uint32_t i = 0; i < Count; ++i) values[i] += beta * to_float(Element, bits[i]);
        }
        for (uint32_t i = 0; i < Count; ++i) {
            pointer_to<Bits>(in_d)[i] = Element == Type::float32 ? __float_as_uint(values[i])
                                                                 : to_16_bits(Element, values[i]);
        }
    }

    INLINE void store_at(uint32_t row, uint32_t column, float sum) const {
        store<1>(c.data + bytes(c.offset(row, column)), d.data + bytes(d.offset(row, column)),
                 &sum);
    }
};

// Adds the parts in their order. Each tile has a whole number of work-groups.
static KERNEL add_parts(Arguments all) {
    const uint32_t size = all.tile_rows * all.tile_columns;
    const uint32_t groups = (size + threads - 1) / threads;
    const uint32_t tile = blockIdx.x / groups;
    const uint32_t number = blockIdx.x % groups * threads + threadIdx.x;
    const uint32_t row = number % all.tile_rows;
    const uint32_t column = number / all.tile_rows;
    const Share share(all, tile);
    if (number >= size || share.first_row + row >= all.rows ||
        share.first_column + column >= all.columns) {
        return;
    }
    const float* partial = pointer_to<const float>(all.partial);
    float sum = 0;
#pragma unroll 4
    for (uint32_t part = 0; part < all.parts; ++part) {
        sum += partial[(part * all.launch_tiles.divisor + tile) * size + number];
    }
    Output::result(all, share).store_at(row, column, sum);
}

}  // namespace kernels::gemm
