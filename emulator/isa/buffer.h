// A buffer descriptor: four SGPRs that say where a buffer lies and how it is laid out.
#pragma once

#include <array>
#include <cstdint>

#include "isa/bits.h"

namespace gpu {

// NOLINTBEGIN(readability-identifier-naming)
namespace buffer_descriptor {
constexpr Field BASE_ADDRESS{47, 0}, STRIDE{61, 48}, NUM_RECORDS{95, 64}, DST_SEL{107, 96};
constexpr Field NUM_FORMAT{110, 108}, DATA_FORMAT{114, 111}, FORMAT_GFX10{114, 108};
constexpr Field ELEMENT_SIZE_GFX8{116, 115}, INDEX_STRIDE{118, 117}, OOB_SELECT_GFX10{125, 124};
constexpr Flag SWIZZLE_ENABLE{63}, ADD_TID_ENABLE{119};
constexpr Flag MTYPE_LOWEST_GFX8{123};
}  // namespace buffer_descriptor
// NOLINTEND(readability-identifier-naming)

struct Buffer : Fields<4> {
    uint64_t base() const { return wide(buffer_descriptor::BASE_ADDRESS); }
    uint32_t stride() const { return (*this)[buffer_descriptor::STRIDE]; }
    bool swizzled() const { return (*this)[buffer_descriptor::SWIZZLE_ENABLE]; }
    uint32_t records() const { return (*this)[buffer_descriptor::NUM_RECORDS]; }
    uint32_t index_stride() const { return 8U << (*this)[buffer_descriptor::INDEX_STRIDE]; }
    bool adds_lane() const { return (*this)[buffer_descriptor::ADD_TID_ENABLE]; }

    uint32_t gfx8_element_size() const {
        return 2U << (*this)[buffer_descriptor::ELEMENT_SIZE_GFX8];
    }
    bool gfx8_is_nonvolatile() const { return !(*this)[buffer_descriptor::MTYPE_LOWEST_GFX8]; }
    uint32_t gfx10_range_check() const { return (*this)[buffer_descriptor::OOB_SELECT_GFX10]; }

    // Scratch memory, in which the lanes' dwords take turns.
    static Buffer scratch(uint64_t base, unsigned wave_size) {
        constexpr uint32_t dword_elements = 1U << 19;
        constexpr uint32_t add_lane = 1U << 23;
        const uint32_t index_stride = (wave_size == 64 ? 3U : 2U) << 21;
        return {{{static_cast<uint32_t>(base), static_cast<uint32_t>(base >> 32) | 1U << 31, ~0U,
                  dword_elements | index_stride | add_lane}}};
    }
};

}  // namespace gpu
