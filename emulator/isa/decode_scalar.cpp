// The formats of the scalar unit: SOP1, SOP2, SOPC, SOPK, SOPP and SMEM.
#include "isa/decoder.h"

namespace gpu {
namespace {

struct ScalarFormat {
    Format format;
    Field op;
};

ScalarFormat scalar_format(Microcode code) {
    if (code[sop1::ENCODING] == sop1::encoding) return {Format::sop1, sop1::OP};
    if (code[sopc::ENCODING] == sopc::encoding) return {Format::sopc, sopc::OP};
    if (code[sopp::ENCODING] == sopp::encoding) return {Format::sopp, sopp::OP};
    if (code[sopk::ENCODING] == sopk::encoding) return {Format::sopk, sopk::OP};
    return {Format::sop2, sop2::OP};
}

uint64_t immediate(const Decoder& decoder, const Operation& operation, Microcode code) {
    const int64_t with_sign = code.with_sign(sopp::SIMM16);
    if (operation.has(branches)) return decoder.next_address() + 4 * with_sign;
    return operation.sources[0] == Type::i32 ? with_sign : code[sopp::SIMM16];
}

}  // namespace

// The other formats have SSRC0, SSRC1 and SDST, if at all, where SOP2 has them.
void decode_scalar(Decoder& decoder, Microcode code) {
    const auto [format, op] = scalar_format(code);
    const Operation& operation = decoder.look_up(format, code[op]);
    if (operation.has(index_mode)) {
        decoder.indexed_operands = format == Format::sopc ? code[sopc::GPR_IDX_MODE] : 0;
    }
    if (operation.run == nullptr) return;

    const unsigned sdst = code[sop2::SDST];
    ScalarSources sources{};
    if (format == Format::sopk || format == Format::sopp) {
        sources[0].constant = immediate(decoder, operation, code);
        if (operation.has(branches)) decoder.note_branch(sources[0].constant);
    } else if (operation.sources[0] != Type::none) {
        sources[0] = decoder.scalar_source(code[sop2::SSRC0], operation.sources[0]);
    }
    if (operation.has(index_mode)) {
        sources[1].constant = decoder.indexed_operands;
    } else if (operation.sources[1] != Type::none) {
        const unsigned ssrc1 = operation.has(reads_target)   ? sdst
                               : operation.has(literal_last) ? operand::literal
                                                             : code[sop2::SSRC1];
        sources[1] = decoder.scalar_source(ssrc1, operation.sources[1]);
    }
    if (operation.result != Type::none && format != Format::sopc && format != Format::sopp) {
        decoder.use_sgprs(sdst, is_wide(operation.result) ? 2 : 1);
    }
    decoder.emit(operation.run, decoder.scalar_target(sdst), 0, sources);
}

void decode_smem(Decoder& decoder, Microcode code) {
    const Operation& operation = decoder.look_up(Format::smem, code[smem::OP]);
    code.words[1] = decoder.fetch();
    if (operation.run == nullptr) return;
    const unsigned sdata = code[smem::SDATA];
    const uint16_t sbase = 2 * code[smem::SBASE];
    if (operation.transfer == nullptr) {
        // Cache controls and clocks come in this format too.
        decoder.emit(operation.run, decoder.scalar_target(sdata));
        return;
    }
    if (sdata == sgpr::null || sdata + operation.transfer->rows() > sgpr::scc) {
        decoder.refuse("registers beyond the last");
    }
    decoder.use_sgprs(sdata, operation.transfer->rows());
    decoder.use_sgprs(sbase, 2);

    const bool gfx8 = is_gfx8(decoder.target);
    const bool gfx10 = is_gfx10(decoder.target);
    const bool has_immediate = gfx10 || code[smem::IMM];
    SmemAddress address = {sbase, {}, 0, hint::of(code[smem::GLC], false)};
    if (gfx10 || (!gfx8 && code[smem::SOE])) {
        address.soffset = decoder.scalar_source(code[smem::SOFFSET], Type::u32);
    } else if (!has_immediate) {
        address.soffset = decoder.scalar_source(code[smem::OFFSET_SGPR], Type::u32);
    }
    if (has_immediate)
        address.offset = gfx8 ? code[smem::OFFSET_GFX8] : code.with_sign(smem::OFFSET);
    decoder.emit(operation.run, decoder.scalar_target(sdata), 0, address);
}

}  // namespace gpu
