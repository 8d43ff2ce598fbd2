#include "isa/cross_lane.h"

#include "isa/bits.h"
#include "isa/operations.h"

namespace gpu {
namespace {

constexpr int no_lane = -1;
constexpr int unknown_control = -2;

// The lane that `lane` reads under a DPP control.
constexpr int dpp_source(int control, int lane) {
    const int row = lane & ~15;
    const int column = lane & 15;
    const int n = control & 15;
    if (control < 0x100) return (lane & ~3) | (control >> 2 * (lane & 3) & 3);
    switch (control & ~15) {
        case 0x100:
            return column + n < 16 ? lane + n : no_lane;
        case 0x110:
            return column >= n ? lane - n : no_lane;
        case 0x120:
            return row | ((column - n) & 15);
        case 0x150:
            return row | n;
        case 0x160:
            return lane ^ n;
        default:
            break;
    }
    switch (control) {
        case 0x130:
            return lane < 63 ? lane + 1 : no_lane;
        case 0x134:
            return (lane + 1) & 63;
        case 0x138:
            return lane > 0 ? lane - 1 : no_lane;
        case 0x13c:
            return (lane - 1) & 63;
        case 0x140:
            return lane ^ 15;
        case 0x141:
            return lane ^ 7;
        case 0x142:
            return row > 0 ? row - 1 : no_lane;
        case 0x143:
            return lane >= 32 ? 31 : no_lane;
        default:
            return unknown_control;
    }
}

// The same for every known control, because reductions spend much of their time here.
constexpr auto dpp_sources = [] {
    std::array<std::array<int8_t, max_lanes>, 0x170> sources{};
    for (unsigned control = 0; control < sources.size(); ++control) {
        for (unsigned lane = 0; lane < max_lanes; ++lane) {
            sources[control][lane] =
                static_cast<int8_t>(dpp_source(static_cast<int>(control), static_cast<int>(lane)));
        }
    }
    return sources;
}();

// The lanes that the masks of DPP enable: by rows of 16, and within each by banks of 4.
uint64_t dpp_enabled(const Dpp& dpp) {
    uint64_t rows = 0;
    uint64_t banks = 0;
    for (unsigned n = 0; n < 4; ++n) {
        if (bit(dpp.row_mask, n)) rows |= uint64_t{0xffff} << 16 * n;
        if (bit(dpp.bank_mask, n)) banks |= uint64_t{0x000f000f000f000f} << 4 * n;
    }
    return rows & banks;
}

// Each active lane takes the value of the lane that `source` names, or 0 if that is not `readable`.
template <typename Source>
void gather_lanes(Wave& wave, uint16_t target, uint16_t from, uint64_t readable, Source source) {
    const Row values = wave.rows[from];
    for_each_lane(wave.exec(), [&](unsigned lane) {
        const unsigned other = source(lane);
        wave.rows[target][lane] = bit(readable, other) ? values[other] : 0;
    });
}

uint32_t lane_scalar(const Wave& wave, const Step& step, unsigned n) {
    return step.get<LaneSelect>().scalars[n].read<uint32_t>(wave);
}

void read_lane(Wave& wave, const Step& step) {
    wave.sgprs[step.target] = wave.rows[step.rows[0]][lane_scalar(wave, step, 0) % wave.size];
}

void read_first_lane(Wave& wave, const Step& step) {
    wave.sgprs[step.target] = wave.rows[step.rows[0]][std::max(lowest_one(wave.exec()), 0)];
}

void write_lane(Wave& wave, const Step& step) {
    wave.rows[step.target][lane_scalar(wave, step, 1) % wave.size] = lane_scalar(wave, step, 0);
}

void swap_rows(Wave& wave, const Step& step) {
    for_each_lane(wave.exec(), [&](unsigned lane) {
        std::swap(wave.rows[step.target][lane], wave.rows[step.rows[0]][lane]);
    });
}

// The two scalars hold a selector for each of 16 lanes, and OP_SEL holds FI and BOUND_CTRL.
template <unsigned other_row>
void permute_16(Wave& wave, const Step& step) {
    const uint64_t selectors = lane_scalar(wave, step, 0) | uint64_t{lane_scalar(wave, step, 1)}
                                                                << 32;
    const uint64_t readable = bit(step.get<LaneSelect>().op_sel, 0) ? wave.all_lanes : wave.exec();
    const bool writes_zero = bit(step.get<LaneSelect>().op_sel, 1);
    const Row values = wave.rows[step.rows[0]];
    for_each_lane(wave.exec(), [&](unsigned lane) {
        const unsigned other = ((lane & ~15U) ^ other_row) | (selectors >> 4 * (lane & 15) & 15);
        if (bit(readable, other)) {
            wave.rows[step.target][lane] = values[other];
        } else if (writes_zero) {
            wave.rows[step.target][lane] = 0;
        }
    });
}

void swizzle(Wave& wave, const Step& step) {
    const uint32_t pattern = step.get<DsOffset>().value;
    if (pattern >= 0xc000 && !is_gfx8(wave.launch->target)) {
        wave.unsupported("uses ds_swizzle_b32 with the pattern " + hex(pattern));
    }
    const bool by_quads = bit(pattern, 15);
    const uint32_t and_mask = field(pattern, 4, 0);
    const uint32_t or_mask = field(pattern, 9, 5);
    const uint32_t xor_mask = field(pattern, 14, 10);
    gather_lanes(wave, step.target, step.rows[0], wave.exec(), [&](unsigned lane) {
        if (by_quads) return (lane & ~3U) | (pattern >> 2 * (lane & 3) & 3);
        return (lane & 32) | (((lane & and_mask) | or_mask) ^ xor_mask);
    });
}

// gfx10 permutes each 32 lanes by themselves.
unsigned addressed_lane(const Wave& wave, const Step& step, uint32_t address, unsigned lane) {
    const unsigned reach = is_gfx10(wave.launch->target) ? 31 : 63;
    return (lane & ~reach) | ((address + step.get<DsOffset>().value) / 4 & reach);
}

void permute_backward(Wave& wave, const Step& step) {
    gather_lanes(wave, step.target, step.rows[1], wave.exec(), [&](unsigned lane) {
        return addressed_lane(wave, step, wave.rows[step.rows[0]][lane], lane);
    });
}

void permute_forward(Wave& wave, const Step& step) {
    Row sent{};
    for_each_lane(wave.exec(), [&](unsigned lane) {
        sent[addressed_lane(wave, step, wave.rows[step.rows[0]][lane], lane)] =
            wave.rows[step.rows[1]][lane];
    });
    for_each_lane(wave.exec(), [&](unsigned lane) { wave.rows[step.target][lane] = sent[lane]; });
}

uint64_t relative_row(const Wave& wave, const Step& step, uint16_t row) {
    return static_cast<uint32_t>(row + (wave.sgprs[sgpr::m0] & step.get<M0Bits>().mask));
}

}  // namespace

bool is_known_dpp(Target target, uint32_t control) {
    const bool crosses_rows = (control & ~15U) == 0x130 || control == 0x142 || control == 0x143;
    const bool from_gfx10 = control >= 0x150;
    return dpp_source(static_cast<int>(control), 0) != unknown_control &&
           !(is_gfx10(target) ? crosses_rows : from_gfx10);
}

void permute_dpp(Wave& wave, const Step& step) {
    const Dpp& dpp = step.get<Dpp>();
    const auto& sources = dpp_sources[dpp.dpp_ctrl];
    const uint64_t exec = wave.exec();
    const uint64_t readable = dpp.fetch_inactive ? wave.all_lanes : exec;
    const Row& values = wave.rows[step.rows[0]];
    Row& target = wave.rows[step.target];
    uint64_t valid = 0;
    for_each_lane(exec, [&](unsigned lane) {
        const bool is_valid = sources[lane] != no_lane && bit(readable, sources[lane]);
        target[lane] = is_valid ? values[sources[lane]] : 0;
        valid |= uint64_t{is_valid} << lane;
    });
    wave.set(sgpr::saved_exec, exec);
    wave.set_mask(sgpr::exec, dpp_enabled(dpp) & (dpp.bound_ctrl ? exec : valid));
}

void restore_exec(Wave& wave, const Step& /*step*/) {
    wave.set_mask(sgpr::exec, wave.mask(sgpr::saved_exec));
}

void permute_dpp8(Wave& wave, const Step& step) {
    const Dpp8& dpp8 = step.get<Dpp8>();
    const uint64_t readable = dpp8.fetch_inactive ? wave.all_lanes : wave.exec();
    gather_lanes(wave, step.target, step.rows[0], readable, [&](unsigned lane) {
        return (lane & ~7U) | (dpp8.lane_sel >> 3 * (lane & 7) & 7);
    });
}

// As on the card, a read beyond the registers gives v0, and a write there is dropped.
void read_relative(Wave& wave, const Step& step) {
    const uint64_t source = relative_row(wave, step, step.rows[0]);
    wave.rows[step.target] = wave.rows[source < row::vgpr_count ? source : 0];
}

void write_relative(Wave& wave, const Step& step) {
    const uint64_t target = relative_row(wave, step, step.target);
    if (target >= row::vgpr_count) return;
    for_each_lane(wave.exec(),
                  [&](unsigned lane) { wave.rows[target][lane] = wave.rows[step.rows[0]][lane]; });
}

void add_cross_lane(Operations& table) {
    const auto add = [&](std::string_view name, Handler run, std::array<Type, 4> sources,
                         uint32_t traits = 0) {
        table.add(name, {run, Type::u32, sources, across_lanes | traits});
    };
    add("v_readlane_b32", read_lane, {Type::row, Type::u32}, scalar_result);
    add("v_readfirstlane_b32", read_first_lane, {Type::row}, scalar_result);
    add("v_writelane_b32", write_lane, {Type::u32, Type::u32});
    add("v_swap_b32", swap_rows, {Type::row});
    add("v_permlane16_b32", permute_16<0>, {Type::row, Type::u32, Type::u32});
    add("v_permlanex16_b32", permute_16<16>, {Type::row, Type::u32, Type::u32});
    add("ds_swizzle_b32", swizzle, {});
    add("ds_bpermute_b32", permute_backward, {});
    add("ds_permute_b32", permute_forward, {});
}

}  // namespace gpu
