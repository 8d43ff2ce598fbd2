// A vector instruction, whichever of the formats it came in.
#pragma once

#include <array>
#include <cstdint>
#include <optional>

#include "isa/decoder.h"

namespace gpu {

// The bits of a register that an operand uses.
struct Part {
    unsigned offset = 0;
    unsigned width = 32;
    bool with_sign = false;
};

struct VectorSource {
    unsigned code = 0;
    Type type = Type::none;
    Part part{};
    bool absolute = false;
    bool negated = false;
};

struct VectorInstruction {
    Operation operation;
    std::array<VectorSource, 4> sources{};
    unsigned target = 0;
    Part target_part{};
    bool keeps_other_bits = false;
    unsigned mask_target = sgpr::vcc;
    bool clamp = false;
    unsigned output_modifier = 0;
    unsigned op_sel = 0;

    std::optional<Dpp> dpp = std::nullopt;
    std::optional<Dpp8> dpp8 = std::nullopt;

    // A packed instruction has these for its high half, and `sources` for its low one.
    std::optional<std::array<VectorSource, 4>> high_sources = std::nullopt;

    bool has_dpp() const { return dpp || dpp8; }
};

void emit_steps(Decoder& decoder, const VectorInstruction& instruction);

}  // namespace gpu
