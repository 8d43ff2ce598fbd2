// What the number of a scalar operand stands for.
#include "isa/decoder.h"

namespace gpu {
namespace {

struct FloatConstant {
    uint16_t f16;
    float f32;
    double f64;
};

constexpr std::array<FloatConstant, 9> float_constants = {{
    {0x3800, 0.5F, 0.5},
    {0xb800, -0.5F, -0.5},
    {0x3c00, 1.0F, 1.0},
    {0xbc00, -1.0F, -1.0},
    {0x4000, 2.0F, 2.0},
    {0xc000, -2.0F, -2.0},
    {0x4400, 4.0F, 4.0},
    {0xc400, -4.0F, -4.0},
    {0x3118, 0x1.45f306p-3F, 0x1.45f306dc9c882p-3},  // 1 / (2 pi)
}};

uint64_t bits_of(const FloatConstant& constant, Type type) {
    if (type == Type::f16 || type == Type::f16_bits || type == Type::f16_pair) return constant.f16;
    if (is_wide(type)) return std::bit_cast<uint64_t>(constant.f64);
    return std::bit_cast<uint32_t>(constant.f32);
}

uint64_t widen_literal(uint32_t literal, Type type) {
    if (type == Type::f64) return uint64_t{literal} << 32;
    if (type == Type::i64) return int64_t{static_cast<int32_t>(literal)};
    return literal;
}

void note_empty_masks(Wave& wave, const Step& /*step*/) {
    wave.sgprs[sgpr::vccz] = wave.mask(sgpr::vcc) == 0 ? 1 : 0;
    wave.sgprs[sgpr::execz] = wave.exec() == 0 ? 1 : 0;
}

Scalar constant(uint64_t value) { return {value}; }

}  // namespace

Scalar Decoder::scalar_source(unsigned code, Type type) {
    if (code == sgpr::null) return constant(0);
    if (code < operand::zero) {
        use_sgprs(code, is_wide(type) ? 2 : 1);
        return Scalar::in_sgpr(code);
    }
    if (code <= operand::last_positive) return constant(code - operand::zero);
    if (code <= operand::last_negative) return constant(operand::last_positive - int64_t{code});
    if (code - operand::first_float < float_constants.size()) {
        return constant(bits_of(float_constants[code - operand::first_float], type));
    }
    if (code >= operand::shared_base && code <= operand::private_limit) {
        forbid(Rule::aperture_operand, "names an aperture, which this card cannot");
    }
    switch (code) {
        case operand::shared_base:
            return constant(lds_aperture);
        case operand::shared_limit:
            return constant(lds_aperture | 0xffffffff);
        case operand::private_base:
            return constant(scratch_aperture);
        case operand::private_limit:
            return constant(scratch_aperture | 0xffffffff);
        case operand::vccz:
        case operand::execz:
            emit(note_empty_masks);
            return Scalar::in_sgpr(code == operand::vccz ? sgpr::vccz : sgpr::execz);
        case operand::scc:
            return Scalar::in_sgpr(sgpr::scc);
        case operand::literal:
            return constant(widen_literal(literal(), type));
        default:
            refuse("operand number " + std::to_string(code));
    }
}

uint16_t Decoder::scalar_target(unsigned code) const {
    if (code >= operand::zero) refuse("destination number " + std::to_string(code));
    return code == sgpr::null ? sgpr::discard : code;
}

}  // namespace gpu
