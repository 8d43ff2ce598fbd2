#include "isa/descriptor.h"

#include "isa/address_space.h"
#include "isa/buffer.h"
#include "isa/machine.h"

namespace gpu {

Descriptor Descriptor::of(const Launch& launch) {
    const Mapping mapping = find_mapping(launch.kernel_object);
    if (launch.kernel_object + sizeof(Descriptor) > mapping.end || mapping.host == nullptr) {
        stop(Verdict::failed,
             "a packet names a kernel at " + hex(launch.kernel_object) + ", which is not mapped");
    }
    Descriptor descriptor{};
    std::memcpy(&descriptor, mapping.host + (launch.kernel_object - mapping.begin),
                sizeof descriptor);
    return descriptor;
}

// The hardware hands registers out in blocks, some larger than those that the descriptor counts.
RegisterCounts Descriptor::registers(Target target) const {
    using namespace compute_pgm_rsrc1;
    const unsigned counted = wave_size(target) == 32 ? 8 : 4;
    const unsigned block = target == Target::gfx1030 ? 2 * counted : counted;
    const unsigned vgprs = round_up((rsrc1[GRANULATED_WORKITEM_VGPR_COUNT] + 1) * counted, block);
    const unsigned sgprs = round_up((rsrc1[GRANULATED_WAVEFRONT_SGPR_COUNT] + 1) * 8, 16);
    return {std::min(vgprs, row::vgpr_count), is_gfx10(target) ? sgpr::vcc : sgprs};
}

void Descriptor::check_fit(const Launch& launch, Rules rules) const {
    const Target target = launch.target;
    const unsigned lanes = wave_size(target);
    const unsigned items = launch.workgroup[0] * launch.workgroup[1] * launch.workgroup[2];
    const unsigned simds = is_gfx10(target) && !spans_two_units(target) ? 2 : 4;
    const unsigned waves_per_simd = round_up(items, lanes * simds) / (lanes * simds);
    const unsigned most_vgprs = (is_gfx10(target) ? 512 : 256) * max_lanes / lanes / waves_per_simd;
    const unsigned vgprs = registers(target).vgprs;
    if (vgprs > most_vgprs && rules.has(Rule::register_file)) {
        stop_for(Rule::register_file, launch,
                 "it has " + std::to_string(vgprs) + " VGPRs, and a work-group of " +
                     std::to_string(items) + " work-items leaves room for " +
                     std::to_string(most_vgprs));
    }
    // The most that the register COMPUTE_TMPRING_SIZE can give one wave.
    constexpr uint32_t most_scratch = 8191 * 1024;
    if (launch.private_segment_size > most_scratch / lanes && rules.has(Rule::scratch_size)) {
        stop_for(Rule::scratch_size, launch,
                 "it asks for " + std::to_string(launch.private_segment_size) +
                     " bytes of scratch memory for each work-item, and the card gives " +
                     std::to_string(most_scratch / lanes));
    }
}

void Descriptor::start(Wave& wave, unsigned wave_count) const {
    using namespace code_properties;
    using namespace compute_pgm_rsrc1;
    using namespace compute_pgm_rsrc2;
    const Launch& launch = *wave.launch;
    wave.pc = launch.kernel_object + entry_offset;
    wave.set_mode(rsrc1[FLOAT_MODE] | rsrc1[ENABLE_DX10_CLAMP] << 8 | rsrc1[ENABLE_IEEE_MODE] << 9);
    wave.state = State::running;

    std::fill_n(wave.sgprs.begin(), sgpr::m0, poison);
    wave.sgprs[sgpr::m0] = 0;  // The worst that it can hold, since it bounds the LDS on gfx8.

    unsigned next = 0;
    const auto pass_if = [&](bool enabled, auto value) {
        if (!enabled) return;
        wave.set(next, value);
        next += sizeof value / 4;
    };
    pass_if(properties[ENABLE_SGPR_PRIVATE_SEGMENT_BUFFER],
            Buffer::scratch(scratch_base, wave.size));
    pass_if(properties[ENABLE_SGPR_DISPATCH_PTR], launch.packet_address);
    pass_if(properties[ENABLE_SGPR_QUEUE_PTR], launch.queue_address);
    pass_if(properties[ENABLE_SGPR_KERNARG_SEGMENT_PTR], launch.kernarg_address);
    pass_if(properties[ENABLE_SGPR_DISPATCH_ID], launch.dispatch_id);
    pass_if(properties[ENABLE_SGPR_FLAT_SCRATCH_INIT], scratch_base);
    pass_if(properties[ENABLE_SGPR_PRIVATE_SEGMENT_SIZE], launch.private_segment_size);
    for (unsigned axis = 0; axis < 3; ++axis) {
        pass_if(bit(properties[ENABLE_SGPR_GRID_WORKGROUP_COUNT], axis),
                (launch.grid[axis] - 1) / launch.workgroup[axis] + 1);
    }

    next = rsrc2[USER_SGPR_COUNT];
    for (unsigned axis = 0; axis < 3; ++axis) {
        pass_if(bit(rsrc2[ENABLE_SGPR_WORKGROUP_ID], axis), wave.workgroup_id[axis]);
    }
    pass_if(rsrc2[ENABLE_SGPR_WORKGROUP_INFO],
            (wave.index == 0 ? 1U << 31 : 0) | wave.index << 6 | wave_count);
    // Each wave's scratch memory starts at the same address.
    pass_if(rsrc2[ENABLE_PRIVATE_SEGMENT], 0U);
}

}  // namespace gpu
