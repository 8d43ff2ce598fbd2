// What a step needs beside its rows. Each kind of step has a type of its own.
#pragma once

#include <array>
#include <cstdint>
#include <variant>

#include "isa/wave.h"

namespace gpu {

struct InstructionCounts;

// The index of an SGPR, or a constant beside the index of the SGPR that is always zero. It is
// packed so that a step fits a cache line.
struct [[gnu::packed]] Scalar {
    uint64_t constant = 0;
    uint16_t index = sgpr::zero;

    static Scalar in_sgpr(unsigned index) { return {0, static_cast<uint16_t>(index)}; }

    template <typename T>
    T read(const Wave& wave) const {
        return wave.get<T>(index) | static_cast<T>(constant);
    }
};

using ScalarSources = std::array<Scalar, 2>;

struct SmemAddress {
    uint16_t sbase;  // The first SGPR of an address, or of a buffer descriptor.
    Scalar soffset;
    int32_t offset;
    uint16_t hints;
};

struct LdsAddress {
    std::array<uint32_t, 2> offsets;  // Only a step that reads a pair has a second.
    Scalar limit;                     // M0 on gfx8.
    bool spins = false;               // A loop reads this place until it changes.
};

struct FlatAddress {
    uint16_t saddr;  // sgpr::zero where two rows hold the whole address.
    int32_t offset;
    uint16_t hints;
};

// The step's first row holds the index if `idxen` is set, and the next the offset if `offen` is.
struct BufferAddress {
    uint16_t srsrc;
    Scalar soffset;
    uint32_t offset;
    bool offen;
    bool idxen;
    uint16_t hints;
    uint8_t dmask = 0;  // The channels of a formatted access.
};

struct ImageAddress {
    uint16_t srsrc;
    uint8_t dmask;
};

// Of v_readlane_b32, v_writelane_b32 and the v_permlane family.
struct LaneSelect {
    ScalarSources scalars;
    uint8_t op_sel;
};

// The offset of ds_permute_b32 and ds_bpermute_b32, or the pattern of ds_swizzle_b32.
struct DsOffset {
    uint32_t value;
};

struct Dpp {
    uint16_t dpp_ctrl;
    uint8_t row_mask;
    uint8_t bank_mask;
    bool fetch_inactive;
    bool bound_ctrl;
};

struct Dpp8 {
    uint32_t lane_sel;
    bool fetch_inactive;
};

// The bits of M0 that are added to a register's number, or to an address.
struct M0Bits {
    uint32_t mask;
};

// A shift to the left, and then one to the right.
struct Shifts {
    uint32_t left;
    uint32_t right;
};

struct Insertion {
    uint32_t shift;
    uint32_t kept_bits;  // Of the old value.
};

// Each names sign bits, in the highest word of the value.
struct SignChange {
    uint32_t cleared;
    uint32_t flipped;
};

struct OutputModifier {
    uint32_t omod;
    bool has_wide_mode;  // The result is f16 or f64, which share their bits of MODE.
};

using Operands =
    std::variant<std::monostate, Scalar, ScalarSources, SmemAddress, LdsAddress, FlatAddress,
                 BufferAddress, ImageAddress, LaneSelect, DsOffset, Dpp, Dpp8, M0Bits, Shifts,
                 Insertion, SignChange, OutputModifier, InstructionCounts*>;

}  // namespace gpu
