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

// Emits the access between the steps that move a half of a register.
void emit_access(Decoder& decoder, const Operation& operation, Registers registers,
                 const Operands& address) {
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
    Step& step = decoder.emit(operation.run, in_half ? row::result : registers.target,
                              registers.address, address);
    step.rows[1] = registers.first;
    step.rows[2] = registers.second;
    step.transfer = operation.transfer;
    if (std::holds_alternative<LdsAddress>(address) && loads &&
        registers.address < row::vgpr_count) {
        decoder.note_lds_read();
    }
    if (in_half && loads) {
        // A checksum covers a whole register, so with ECC a load clears the other half.
        const bool clears = has_sram_ecc(decoder.target);
        if (clears) decoder.emit_broadcast(row::low_result, {});
        decoder.emit_insert(registers.target, row::result,
                            clears ? row::low_result : registers.target,
                            operation.has(high_half) ? 16 : 0, 16);
    }
}

// A row with four bytes for each lane, after the bits of M0 that count.
unsigned emit_lane_offsets(Decoder& decoder, M0Bits base) {
    decoder.emit_broadcast(row::source(0), Scalar::in_sgpr(sgpr::m0));
    decoder.emit(decoder.modifiers.lane_offsets, row::source(0), row::source(0), base);
    return row::source(0);
}

constexpr M0Bits lds_base = {0xffff};

void emit_lds_access(Decoder& decoder, const Operation& operation, Registers registers,
                     std::array<uint32_t, 2> offsets, bool bounded_by_m0) {
    for (unsigned n = 0; decoder.is_counting() && n < (operation.has(at_once) ? 2 : 1); ++n) {
        decoder.emit(count_lds_step, 0, registers.address, DsOffset{offsets[n]}).transfer =
            operation.transfer;
    }
    emit_access(decoder, operation, registers,
                LdsAddress{offsets, bounded_by_m0 ? Scalar::in_sgpr(sgpr::m0) : Scalar{~0U}});
}

bool is_atomic(const Operation& operation) {
    return operation.transfer->kind == Transfer::Kind::atomic;
}

// Waits and cache controls come in these formats too. Returns whether this is one.
bool emit_without_transfer(Decoder& decoder, const Operation& operation) {
    if (operation.transfer != nullptr) return false;
    if (operation.run != nullptr) decoder.emit(operation.run);
    return true;
}

// GLOBAL and SCRATCH have a signed offset. FLAT ignores the sign bit.
int32_t flat_offset(Target target, Format format, Microcode code) {
    if (is_gfx8(target)) return 0;
    const Field offset = is_gfx10(target) ? flat::OFFSET_GFX10 : flat::OFFSET;
    return format == Format::flat ? code[Field{offset.high - 1, offset.low}]
                                  : code.with_sign(offset);
}

}  // namespace

void decode_ds(Decoder& decoder, Microcode code) {
    const bool gfx10 = is_gfx10(decoder.target);
    const Operation& operation = decoder.look_up(Format::ds, code[gfx10 ? ds::OP_GFX10 : ds::OP]);
    code.words[1] = decoder.fetch();
    if (code[gfx10 ? ds::GDS_GFX10 : ds::GDS]) decoder.refuse("the global data share");
    Registers registers = {code[ds::ADDR], code[ds::VDST], code[ds::DATA0], code[ds::DATA1]};
    if (operation.has(across_lanes)) {
        decoder.use_vgprs(registers.address, 1);
        decoder.change_vgprs(registers.target, 1);
        decoder.emit(operation.run, registers.target, registers.address, DsOffset{code[ds::OFFSET]})
            .rows[1] = registers.first;
        return;
    }
    if (emit_without_transfer(decoder, operation)) return;
    if (is_atomic(operation) && !operation.has(returns)) registers.target = row::discard;
    if (operation.has(adds_lane)) {
        registers.address = emit_lane_offsets(decoder, lds_base);
    } else {
        decoder.use_vgprs(registers.address, 1);
    }
    const bool bounded = is_gfx8(decoder.target);
    if (!operation.has(paired)) {
        return emit_lds_access(decoder, operation, registers, {code[ds::OFFSET]}, bounded);
    }

    const unsigned rows = operation.transfer->rows();
    const unsigned unit = operation.transfer->bytes * (operation.has(stride_64) ? 64 : 1);
    const std::array<uint32_t, 2> offsets = {code[ds::OFFSET0] * unit, code[ds::OFFSET1] * unit};
    if (operation.has(at_once)) {
        return emit_lds_access(decoder, operation, registers, offsets, bounded);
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
    emit_lds_access(decoder, operation, registers, {offsets[0]}, bounded);
    registers.target += rows;
    registers.first = registers.second;
    emit_lds_access(decoder, operation, registers, {offsets[1]}, bounded);
}

void decode_flat(Decoder& decoder, Microcode code) {
    const bool gfx8 = is_gfx8(decoder.target);
    const bool gfx10 = is_gfx10(decoder.target);
    const unsigned segment = gfx8 ? 0 : code[flat::SEG];
    const Format format = segment == 0   ? Format::flat
                          : segment == 1 ? Format::scratch
                                         : Format::global;
    const Operation& operation = decoder.look_up(format, code[flat::OP]);
    code.words[1] = decoder.fetch();
    if (segment == 3) decoder.refuse("segment 3");
    if (!gfx8 && code[flat::LDS]) decoder.refuse("the LDS as its destination");

    constexpr unsigned saddr_off = 0x7f;
    const unsigned saddr = code[flat::SADDR];
    const bool has_base = format != Format::flat && saddr != (gfx10 ? sgpr::null : saddr_off);
    const unsigned data = code[flat::DATA];
    Registers registers = {code[flat::ADDR], code[flat::VDST], data,
                           data + operation.transfer->rows()};
    if (is_atomic(operation) && !code[flat::GLC]) registers.target = row::discard;
    if (operation.has(adds_lane)) {
        if (!has_base) decoder.refuse("no base");
        registers.address = emit_lane_offsets(decoder, {0});
    }
    if (format == Format::scratch && has_base) {
        // Here the SGPR takes the VGPR's place, and on gfx10 the last number stands for neither.
        decoder.emit_broadcast(row::source(0),
                               saddr == saddr_off ? Scalar{} : Scalar::in_sgpr(saddr));
        registers.address = row::source(0);
    }
    if (registers.address < row::vgpr_count) {
        decoder.use_vgprs(registers.address, has_base || format == Format::scratch ? 1 : 2);
    }
    emit_access(decoder, operation, registers,
                FlatAddress{.saddr = has_base ? static_cast<uint16_t>(saddr) : sgpr::zero,
                            .offset = flat_offset(decoder.target, format, code),
                            .hints = hint::of(code[flat::GLC], code[flat::SLC])});
}

void decode_mubuf(Decoder& decoder, Microcode code) {
    const bool gfx10 = is_gfx10(decoder.target);
    const unsigned opcode = code[gfx10 ? mubuf::OP_GFX10 : mubuf::OP];
    const Operation& operation = decoder.look_up(Format::mubuf, opcode);
    code.words[1] = decoder.fetch();
    if (!operation.has(formatted) && emit_without_transfer(decoder, operation)) return;
    if (code[mubuf::TFE]) decoder.refuse("tfe");
    const bool to_lds = code[mubuf::LDS];
    if (to_lds && (operation.has(formatted) || operation.transfer->kind != Transfer::Kind::load ||
                   operation.transfer->rows() > 1)) {
        decoder.refuse("the LDS as its destination");
    }

    const unsigned vaddr = code[mubuf::VADDR];
    const unsigned vdata = code[mubuf::VDATA];
    BufferAddress address = {
        .srsrc = static_cast<uint16_t>(4 * code[mubuf::SRSRC]),
        .soffset = decoder.scalar_source(code[mubuf::SOFFSET], Type::u32),
        .offset = code[mubuf::OFFSET],
        .offen = code[mubuf::OFFEN],
        .idxen = code[mubuf::IDXEN],
        .hints = hint::of(code[mubuf::GLC], code[gfx10 ? mubuf::SLC_GFX10 : mubuf::SLC])};
    decoder.use_vgprs(vaddr, (address.offen ? 1 : 0) + (address.idxen ? 1 : 0));
    decoder.use_sgprs(address.srsrc, 4);
    if (operation.has(formatted)) {
        address.dmask = (2U << opcode % 4) - 1;  // The opcodes go x, xy, xyz, xyzw.
        decoder.emit(operation.run, vdata, vaddr, address);
        return;
    }
    Registers registers = {vaddr, to_lds ? row::result : vdata, vdata,
                           vdata + operation.transfer->rows()};
    if (is_atomic(operation) && !code[mubuf::GLC]) registers.target = row::discard;
    emit_access(decoder, operation, registers, address);
    if (to_lds) {
        emit_lds_access(decoder, *operations().find(decoder.target, "ds_write_b32"),
                        {emit_lane_offsets(decoder, lds_base), 0, row::result, 0}, {address.offset},
                        false);
    }
}

void decode_mimg(Decoder& decoder, Microcode code) {
    const bool gfx10 = is_gfx10(decoder.target);
    const Operation& operation =
        decoder.look_up(Format::mimg, code[mimg::OP] | (gfx10 ? code[mimg::OPM] << 7 : 0));
    code.words[1] = decoder.fetch();
    const unsigned more_words = gfx10 ? code[mimg::NSA] : 0;
    if (code[mimg::R128] || code[mimg::TFE] || code[mimg::LWE] || code[mimg::A16] ||
        code[mimg::D16] || more_words > 1) {
        decoder.refuse("16-bit operands, a short descriptor or a status");
    }
    // The coordinates follow each other, unless a third word names their registers.
    const Fields<1> nsa = {{more_words == 0 ? 0 : decoder.fetch()}};
    const unsigned vaddr = code[mimg::VADDR];
    Step& step = decoder.emit(operation.run, code[mimg::VDATA], vaddr,
                              ImageAddress{static_cast<uint16_t>(4 * code[mimg::SRSRC]),
                                           static_cast<uint8_t>(code[mimg::DMASK])});
    step.rows[1] = more_words == 0 ? vaddr + 1 : nsa[mimg::ADDR1];
    step.rows[2] = more_words == 0 ? vaddr + 2 : nsa[mimg::ADDR2];
}

}  // namespace gpu
