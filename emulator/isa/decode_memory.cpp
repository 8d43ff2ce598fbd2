// The formats of the vector memory instructions: DS, FLAT with GLOBAL and SCRATCH, MUBUF and MIMG.
#include "isa/counter.h"
#include "isa/decoder.h"

namespace gpu {
namespace {

// The registers of one access.
struct Registers {
    unsigned address;
    unsigned target;
    unsigned first;
    unsigned second;
};

// Emits the access between the steps that move a half of a register, and lets `address` finish it.
template <typename Address>
void emit_access(Decoder& decoder, const Operation& operation, Registers registers,
                 Address address) {
    const bool loads = operation.transfer->kind == Transfer::Kind::load;
    const bool in_half = operation.has(low_half | high_half);
    // Rows beyond the VGPRs stand for a register that the instruction does not have.
    const unsigned rows = operation.transfer->rows();
    if (!loads && registers.first < row::vgpr_count) decoder.use_vgprs(registers.first, rows);
    if (operation.transfer->kind != Transfer::Kind::store && registers.target < row::vgpr_count) {
        decoder.change_vgprs(registers.target, operation.has(at_once) ? 2 : rows);
    }
    if (in_half && !loads) {
        decoder.emit_extract(row::result, registers.first, 16, 16, false);
        registers.first = row::result;
    }
    Step& step =
        decoder.emit(operation.run, in_half ? row::result : registers.target, registers.address);
    step.rows[1] = registers.first;
    step.rows[2] = registers.second;
    step.transfer = operation.transfer;
    address(step);
    if (in_half && loads) {
        // A checksum covers a whole register, so with ECC a load clears the other half.
        const bool clears = has_sram_ecc(decoder.target);
        if (clears) decoder.emit_broadcast(row::low_result, {sgpr::zero});
        decoder.emit_insert(registers.target, row::result,
                            clears ? row::low_result : registers.target,
                            operation.has(high_half) ? 16 : 0, 16);
    }
}

// A row with four bytes for each lane, after the bits of M0 that count.
unsigned emit_lane_offsets(Decoder& decoder, uint32_t m0_bits) {
    decoder.emit_broadcast(row::source(0), {sgpr::m0});
    decoder.emit(decoder.modifiers.lane_offsets, row::source(0), row::source(0), m0_bits);
    return row::source(0);
}

void emit_lds_access(Decoder& decoder, const Operation& operation, Registers registers,
                     uint64_t offset, bool bounded_by_m0) {
    for (unsigned n = 0; decoder.is_counting() && n < (operation.has(at_once) ? 2 : 1); ++n) {
        decoder.emit(count_lds_step, 0, registers.address, static_cast<uint32_t>(offset >> 32 * n))
            .transfer = operation.transfer;
    }
    emit_access(decoder, operation, registers, [&](Step& step) {
        step.constants[0] = offset;
        step.set_scalar(1, bounded_by_m0 ? Scalar{sgpr::m0} : Scalar{sgpr::zero, ~0U});
        step.mask = 0;
        if (operation.transfer->kind == Transfer::Kind::load &&
            registers.address < row::vgpr_count) {
            decoder.note_lds_read();
        }
    });
}

uint16_t hints(bool glc, bool slc) { return (glc ? hint::glc : 0) | (slc ? hint::slc : 0); }

bool is_atomic(const Operation& operation) {
    return operation.transfer->kind == Transfer::Kind::atomic;
}

// Waits and cache controls come in these formats too. Returns whether this is one.
bool emit_without_transfer(Decoder& decoder, const Operation& operation) {
    if (operation.transfer != nullptr) return false;
    if (operation.run != nullptr) decoder.emit(operation.run);
    return true;
}

}  // namespace

void decode_lds(Decoder& decoder, uint32_t word) {
    const unsigned gds_bit = is_gfx10(decoder.target) ? 17 : 16;
    const Operation& operation = decoder.look_up(Format::ds, field(word, gds_bit + 8, gds_bit + 1));
    const uint32_t second = decoder.fetch();
    if (bit(word, gds_bit)) decoder.refuse("the global data share");
    Registers registers = {field(second, 7, 0), field(second, 31, 24), field(second, 15, 8),
                           field(second, 23, 16)};
    if (operation.has(across_lanes)) {
        decoder.use_vgprs(registers.address, 1);
        decoder.change_vgprs(registers.target, 1);
        decoder.emit(operation.run, registers.target, registers.address, field(word, 15, 0))
            .rows[1] = registers.first;
        return;
    }
    if (emit_without_transfer(decoder, operation)) return;
    if (is_atomic(operation) && !operation.has(returns)) registers.target = row::discard;
    if (operation.has(adds_lane)) {
        registers.address = emit_lane_offsets(decoder, 0xffff);
    } else {
        decoder.use_vgprs(registers.address, 1);
    }
    const bool bounded = is_gfx8(decoder.target);
    if (!operation.has(paired)) {
        return emit_lds_access(decoder, operation, registers, field(word, 15, 0), bounded);
    }

    const unsigned rows = operation.transfer->rows();
    const unsigned unit = operation.transfer->bytes * (operation.has(stride_64) ? 64 : 1);
    if (operation.has(at_once)) {
        const uint64_t both = field(word, 7, 0) | uint64_t{field(word, 15, 8)} << 32;
        return emit_lds_access(decoder, operation, registers, both * unit, bounded);
    }
    if (operation.transfer->kind != Transfer::Kind::store) {
        // The first access must not overwrite what the second still needs.
        if (registers.address - registers.target < rows) {
            decoder.emit(decoder.modifiers.copy, row::source(0), registers.address);
            registers.address = row::source(0);
        }
        for (unsigned n = 0; n < rows && is_atomic(operation); ++n) {
            decoder.emit(decoder.modifiers.copy, row::source(1) + n, registers.second + n);
        }
        registers.second = row::source(1);
    }
    emit_lds_access(decoder, operation, registers, field(word, 7, 0) * unit, bounded);
    registers.target += rows;
    registers.first = registers.second;
    emit_lds_access(decoder, operation, registers, field(word, 15, 8) * unit, bounded);
}

void decode_flat(Decoder& decoder, uint32_t word) {
    const bool gfx8 = is_gfx8(decoder.target);
    const bool gfx10 = is_gfx10(decoder.target);
    const unsigned segment = gfx8 ? 0 : field(word, 15, 14);
    const Format format = segment == 0   ? Format::flat
                          : segment == 1 ? Format::scratch
                                         : Format::global;
    const Operation& operation = decoder.look_up(format, field(word, 24, 18));
    const uint32_t second = decoder.fetch();
    if (segment == 3) decoder.refuse("segment 3");
    if (!gfx8 && bit(word, 13)) decoder.refuse("the LDS as its destination");

    const unsigned sign_bit = gfx10 ? 11 : 12;
    const int64_t offset = gfx8                     ? 0
                           : format == Format::flat ? field(word, sign_bit - 1, 0)
                                                    : int64_t{signed_field(word, sign_bit, 0)};
    const unsigned base = field(second, 22, 16);
    const bool has_base = format != Format::flat && base != (gfx10 ? sgpr::null : 0x7f);
    const unsigned data = field(second, 15, 8);
    Registers registers = {field(second, 7, 0), field(second, 31, 24), data,
                           data + operation.transfer->rows()};
    if (is_atomic(operation) && !bit(word, 16)) registers.target = row::discard;
    if (operation.has(adds_lane)) {
        if (!has_base) decoder.refuse("no base");
        registers.address = emit_lane_offsets(decoder, 0);
    }
    if (format == Format::scratch && has_base) {
        // Here the SGPR takes the VGPR's place, and on gfx10 the last number stands for neither.
        decoder.emit_broadcast(row::source(0),
                               base == 0x7f ? Scalar{} : Scalar{static_cast<uint16_t>(base)});
        registers.address = row::source(0);
    }
    if (registers.address < row::vgpr_count) {
        decoder.use_vgprs(registers.address, has_base || format == Format::scratch ? 1 : 2);
    }
    emit_access(decoder, operation, registers, [&](Step& step) {
        step.mask = hints(bit(word, 16), bit(word, 17));
        step.constants[0] = offset;
        if (has_base) step.sgprs[0] = base;
    });
}

void decode_buffer(Decoder& decoder, uint32_t word) {
    const Operation& operation =
        decoder.look_up(Format::mubuf, field(word, is_gfx10(decoder.target) ? 25 : 24, 18));
    const uint32_t second = decoder.fetch();
    if (!operation.has(formatted) && emit_without_transfer(decoder, operation)) return;
    if (bit(second, 23)) decoder.refuse("tfe");
    const bool to_lds = bit(word, 16);
    if (to_lds && (operation.has(formatted) || operation.transfer->kind != Transfer::Kind::load ||
                   operation.transfer->rows() > 1)) {
        decoder.refuse("the LDS as its destination");
    }

    const unsigned data = field(second, 15, 8);
    const Scalar offset = decoder.scalar_source(field(second, 31, 24), Type::u32);
    decoder.use_vgprs(field(second, 7, 0), std::popcount(field(word, 13, 12)));
    decoder.use_sgprs(4 * field(second, 20, 16), 4);
    const auto address = [&](Step& step) {
        step.sgprs[0] = 4 * field(second, 20, 16);
        step.constants[0] = field(word, 11, 0) | (bit(word, 12) ? buffer_has_offset : 0) |
                            (bit(word, 13) ? buffer_has_index : 0);
        step.set_scalar(1, offset);
    };
    if (operation.has(formatted)) {
        Step& step = decoder.emit(operation.run, data, field(second, 7, 0));
        // The opcode's last two bits count the channels.
        step.mask = (2U << field(word, 19, 18)) - 1;
        return address(step);
    }
    Registers registers = {field(second, 7, 0), to_lds ? row::result : data, data,
                           data + operation.transfer->rows()};
    if (is_atomic(operation) && !bit(word, 14)) registers.target = row::discard;
    emit_access(decoder, operation, registers, [&](Step& step) {
        address(step);
        step.mask =
            hints(bit(word, 14), is_gfx10(decoder.target) ? bit(second, 22) : bit(word, 17));
    });
    if (to_lds) {
        emit_lds_access(decoder, *operations().find(decoder.target, "ds_write_b32"),
                        {emit_lane_offsets(decoder, 0xffff), 0, row::result, 0}, field(word, 11, 0),
                        false);
    }
}

void decode_image(Decoder& decoder, uint32_t word) {
    const bool gfx10 = is_gfx10(decoder.target);
    const Operation& operation =
        decoder.look_up(Format::mimg, field(word, 24, 18) | (gfx10 ? field(word, 0, 0) << 7 : 0));
    const uint32_t second = decoder.fetch();
    const unsigned more_words = gfx10 ? field(word, 2, 1) : 0;
    if (field(word, 17, 15) != 0 || field(second, 31, 30) != 0 || more_words > 1) {
        decoder.refuse("16-bit operands, a short descriptor or a status");
    }
    // The coordinates follow each other, unless a third word names their registers.
    const uint32_t others = more_words == 0 ? 0 : decoder.fetch();
    Step& step = decoder.emit(operation.run, field(second, 15, 8), field(second, 7, 0));
    for (unsigned n = 1; n < 3; ++n) {
        step.rows[n] = more_words == 0 ? step.rows[0] + n : others >> 8 * (n - 1) & 0xff;
    }
    step.mask = field(word, 11, 8);
    step.sgprs[0] = 4 * field(second, 20, 16);
}

}  // namespace gpu
