// A kernel's descriptor, which says where its code starts and what its registers start with.
#pragma once

#include <array>
#include <cstdint>

#include "isa/bits.h"
#include "isa/launch.h"
#include "isa/wave.h"

namespace gpu {

// The fields of the descriptor's three words of settings, under the names of LLVM's AMDGPUUsage.
// NOLINTBEGIN(readability-identifier-naming)
namespace compute_pgm_rsrc1 {
constexpr Field GRANULATED_WORKITEM_VGPR_COUNT{5, 0}, GRANULATED_WAVEFRONT_SGPR_COUNT{9, 6};
constexpr Field FLOAT_MODE{19, 12}, ENABLE_DX10_CLAMP{21, 21}, ENABLE_IEEE_MODE{23, 23};
constexpr Flag WGP_MODE{29};
}  // namespace compute_pgm_rsrc1
namespace compute_pgm_rsrc2 {
constexpr Flag ENABLE_PRIVATE_SEGMENT{0}, ENABLE_SGPR_WORKGROUP_INFO{10};
constexpr Field USER_SGPR_COUNT{5, 1}, ENABLE_VGPR_WORKITEM_ID{12, 11};
constexpr Field ENABLE_SGPR_WORKGROUP_ID{9, 7};  // A bit for each axis.
}  // namespace compute_pgm_rsrc2
namespace code_properties {
constexpr Flag ENABLE_SGPR_PRIVATE_SEGMENT_BUFFER{0}, ENABLE_SGPR_DISPATCH_PTR{1};
constexpr Flag ENABLE_SGPR_QUEUE_PTR{2}, ENABLE_SGPR_KERNARG_SEGMENT_PTR{3};
constexpr Flag ENABLE_SGPR_DISPATCH_ID{4}, ENABLE_SGPR_FLAT_SCRATCH_INIT{5};
constexpr Flag ENABLE_SGPR_PRIVATE_SEGMENT_SIZE{6}, ENABLE_WAVEFRONT_SIZE32{10};
constexpr Field ENABLE_SGPR_GRID_WORKGROUP_COUNT{9, 7};  // A bit for each axis.
}  // namespace code_properties
// NOLINTEND(readability-identifier-naming)

// These fields lie alike in code objects of version 2 and in later ones.
struct Descriptor {
    std::array<uint32_t, 4> sizes;
    int64_t entry_offset;
    std::array<uint32_t, 6> reserved;
    Fields<1> rsrc1;
    Fields<1> rsrc2;
    Fields<1> properties;

    static Descriptor of(const Launch& launch);

    unsigned wave_size(Target target) const {
        return is_gfx10(target) && properties[code_properties::ENABLE_WAVEFRONT_SIZE32] ? 32 : 64;
    }
    bool spans_two_units(Target target) const {
        return is_gfx10(target) && rsrc1[compute_pgm_rsrc1::WGP_MODE];
    }
    RegisterCounts registers(Target target) const;
    unsigned workitem_ids() const {
        return std::min(rsrc2[compute_pgm_rsrc2::ENABLE_VGPR_WORKITEM_ID], 2U) + 1;
    }

    // Ends the run if a work-group needs more registers or scratch memory than the card has.
    void check_fit(const Launch& launch, Rules rules) const;

    // Sets the program counter, the mode and the SGPRs of one of a work-group's waves.
    void start(Wave& wave, unsigned wave_count) const;
};

}  // namespace gpu
