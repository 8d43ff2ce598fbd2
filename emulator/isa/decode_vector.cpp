// The formats of the vector unit: VOP1, VOP2 and VOPC with SDWA or DPP, VOP3 and VOP3P.
#include "isa/vector_instruction.h"

namespace gpu {
namespace {

constexpr Part low_word = {0, 16};
constexpr Part high_word = {16, 16};

// `codes` are the operands that the instruction spells out.
VectorInstruction with_operands(const Decoder& decoder, const Operation& operation, unsigned target,
                                std::array<unsigned, 3> codes) {
    if (operation.has(reads_target)) codes[2] = operand::first_vgpr + target;
    if (operation.has(literal_last)) codes[2] = operand::literal;
    if (operation.has(literal_factor)) codes = {codes[0], operand::literal, codes[1]};
    VectorInstruction instruction = {.operation = operation, .target = target};
    for (unsigned n = 0; n < instruction.sources.size(); ++n) {
        instruction.sources[n] = {n < codes.size() ? codes[n] : sgpr::vcc, operation.sources[n]};
    }
    if (is_narrow(operation.result) &&
        (is_gfx10(decoder.target) ||
         (!is_gfx8(decoder.target) && operation.has(keeps_high_half)))) {
        instruction.target_part = low_word;
        instruction.keeps_other_bits = true;
    }
    return instruction;
}

Part selected_part(const Decoder& decoder, unsigned select, bool with_sign) {
    if (select < 4) return {8 * select, 8, with_sign};
    if (select < 6) return {16 * (select - 4), 16, with_sign};
    if (select > 6) decoder.refuse("SDWA selector 7");
    return {};
}

struct SdwaSource {
    Field sel;
    Flag sext, neg, abs, is_scalar;
};

constexpr std::array<SdwaSource, 2> sdwa_sources = {{
    {sdwa::SRC0_SEL, sdwa::SRC0_SEXT, sdwa::SRC0_NEG, sdwa::SRC0_ABS, sdwa::S0},
    {sdwa::SRC1_SEL, sdwa::SRC1_SEXT, sdwa::SRC1_NEG, sdwa::SRC1_ABS, sdwa::S1},
}};

void read_sdwa(Decoder& decoder, Microcode code, VectorInstruction& instruction) {
    code.words[1] = decoder.fetch();
    const bool gfx8 = is_gfx8(decoder.target);
    instruction.sources[0].code = operand::first_vgpr + code[sdwa::SRC0];
    for (unsigned n = 0; n < sdwa_sources.size(); ++n) {
        const SdwaSource& fields = sdwa_sources[n];
        VectorSource& source = instruction.sources[n];
        source.part = selected_part(decoder, code[fields.sel], code[fields.sext]);
        source.negated = code[fields.neg];
        source.absolute = code[fields.abs];
        if (!gfx8 && code[fields.is_scalar]) source.code -= operand::first_vgpr;
    }
    if (instruction.operation.result == Type::mask) {
        if (!gfx8 && code[sdwa::SD]) instruction.mask_target = code[sdwa::SDST];
        return;
    }
    instruction.target_part =
        selected_part(decoder, code[sdwa::DST_SEL], code[sdwa::DST_U] == sdwa::UNUSED_SEXT);
    instruction.keeps_other_bits = code[sdwa::DST_U] == sdwa::UNUSED_PRESERVE;
    instruction.clamp = code[sdwa::CLMP];
    instruction.output_modifier = gfx8 ? 0 : code[sdwa::OMOD];
}

void read_dpp(Decoder& decoder, Microcode code, VectorInstruction& instruction) {
    code.words[1] = decoder.fetch();
    instruction.sources[0].code = operand::first_vgpr + code[dpp::SRC0];
    if (code[vop2::SRC0] != operand::dpp) {
        instruction.dpp8 = {code[dpp8::LANE_SEL], code[vop2::SRC0] == operand::dpp8_with_inactive};
        return;
    }
    instruction.dpp = {.dpp_ctrl = static_cast<uint16_t>(code[dpp::DPP_CTRL]),
                       .row_mask = static_cast<uint8_t>(code[dpp::ROW_MASK]),
                       .bank_mask = static_cast<uint8_t>(code[dpp::BANK_MASK]),
                       .fetch_inactive = code[dpp::FI],
                       .bound_ctrl = code[dpp::BC]};
    instruction.sources[0].negated = code[dpp::SRC0_NEG];
    instruction.sources[0].absolute = code[dpp::SRC0_ABS];
    instruction.sources[1].negated = code[dpp::SRC1_NEG];
    instruction.sources[1].absolute = code[dpp::SRC1_ABS];
}

const Operation& look_up_short(Decoder& decoder, Microcode code) {
    if (code[vop1::ENCODING] == vop1::encoding)
        return decoder.look_up(Format::vop1, code[vop1::OP]);
    if (code[vopc::ENCODING] == vopc::encoding)
        return decoder.look_up(Format::vopc, code[vopc::OP]);
    return decoder.look_up(Format::vop2, code[vop2::OP]);
}

// The long form of a short instruction has its opcode moved into a range of its own.
const Operation& look_up_long(Decoder& decoder, unsigned opcode) {
    constexpr unsigned first_vop2 = 256;
    const unsigned first_vop1 = is_gfx10(decoder.target) ? 384 : 320;
    if (opcode < first_vop2) return decoder.look_up(Format::vopc, opcode);
    if (opcode - first_vop2 < 64) return decoder.look_up(Format::vop2, opcode - first_vop2);
    if (opcode - first_vop1 < 128) return decoder.look_up(Format::vop1, opcode - first_vop1);
    return decoder.look_up(Format::vop3, opcode);
}

VectorInstruction with_long_operands(Decoder& decoder, const Operation& operation, Microcode code) {
    VectorInstruction instruction =
        with_operands(decoder, operation, code[vop3::VDST],
                      {code[vop3::SRC0], code[vop3::SRC1], code[vop3::SRC2]});
    instruction.clamp = code[vop3::CLMP] && operation.result != Type::mask;
    for (unsigned n = 0; n < 3; ++n) {
        VectorSource& source = instruction.sources[n];
        source.negated = bit(code[vop3::NEG], n);
        if (source.code == operand::literal && source.type != Type::none) {
            decoder.forbid(Rule::vop3_literal,
                           "has a literal, which its long form cannot have here");
        }
    }
    return instruction;
}

}  // namespace

// VOP1 and VOPC have SRC0, VSRC1 and VDST, if at all, where VOP2 has them.
void decode_vop1_vop2_vopc(Decoder& decoder, Microcode code) {
    const Operation& operation = look_up_short(decoder, code);
    const unsigned src0 = code[vop2::SRC0];
    VectorInstruction instruction =
        with_operands(decoder, operation, code[vop2::VDST],
                      {src0, operand::first_vgpr + code[vop2::VSRC1], sgpr::vcc});
    if (src0 == operand::sdwa) {
        read_sdwa(decoder, code, instruction);
    } else if (src0 == operand::dpp ||
               (is_gfx10(decoder.target) &&
                (src0 == operand::dpp8 || src0 == operand::dpp8_with_inactive))) {
        read_dpp(decoder, code, instruction);
    }
    if (operation.has(packed)) {
        if (instruction.has_dpp()) decoder.refuse("DPP");
        instruction.high_sources = instruction.sources;
        for (VectorSource& source : *instruction.high_sources) source.part = high_word;
    }
    emit_steps(decoder, instruction);
}

void decode_vop3(Decoder& decoder, Microcode code) {
    const Operation& operation = look_up_long(decoder, code[vop3::OP]);
    code.words[1] = decoder.fetch();
    VectorInstruction instruction = with_long_operands(decoder, operation, code);
    instruction.output_modifier = code[vop3::OMOD];
    if (operation.has(carries)) {
        instruction.mask_target = code[vop3::SDST];
    } else {
        instruction.mask_target = instruction.target;
        instruction.op_sel = is_gfx8(decoder.target) ? 0 : code[vop3::OP_SEL];
        for (unsigned n = 0; n < 3; ++n) {
            VectorSource& source = instruction.sources[n];
            source.absolute = bit(code[vop3::ABS], n);
            if (bit(instruction.op_sel, n) && is_narrow(source.type)) source.part = high_word;
        }
        if (bit(instruction.op_sel, 3) && is_narrow(operation.result)) {
            instruction.target_part = high_word;
            instruction.keeps_other_bits = true;
        }
    }
    emit_steps(decoder, instruction);
}

void decode_vop3p(Decoder& decoder, Microcode code) {
    const Operation& operation = decoder.look_up(Format::vop3p, code[vop3p::OP]);
    code.words[1] = decoder.fetch();
    VectorInstruction instruction = with_long_operands(decoder, operation, code);
    const unsigned op_sel_high = code[vop3p::OP_SEL_HI] | code[vop3p::OP_SEL_HI2] << 2;
    auto high_sources = instruction.sources;
    for (unsigned n = 0; n < 3; ++n) {
        VectorSource& source = instruction.sources[n];
        const Part part = bit(code[vop3p::OP_SEL], n) ? high_word : Part{};
        if (operation.has(mixed)) {
            // Here OP_SEL_HI says which sources are f16, and NEG_HI means ABS.
            source.absolute = bit(code[vop3p::NEG_HI], n);
            if (!bit(op_sel_high, n)) continue;
            source.type = Type::f16;
            source.part = part;
        } else if (is_narrow(operation.result) || n < 2) {
            source.part = part;
            high_sources[n].part = bit(op_sel_high, n) ? high_word : Part{};
            high_sources[n].negated = bit(code[vop3p::NEG_HI], n);
        }
    }
    if (!operation.has(mixed)) {
        instruction.high_sources = high_sources;
    } else if (operation.has(low_half | high_half)) {
        instruction.target_part = operation.has(high_half) ? high_word : low_word;
        instruction.keeps_other_bits = true;
    }
    emit_steps(decoder, instruction);
}

}  // namespace gpu
