#include "isa/counter.h"

#include "isa/address_space.h"

namespace gpu {
namespace {

constexpr unsigned lds_banks = 32;
constexpr unsigned lds_lanes_at_once = 32;
constexpr unsigned most_dwords = 4;

// The first cache delivers one line in a cycle.
unsigned cache_line_size(const Wave& wave) { return is_gfx10(wave.launch->target) ? 128 : 64; }

// A lane takes at least a dword of the path between the cache and the registers.
uint64_t delivery_cycles(const Wave& wave, uint64_t lanes, unsigned bytes) {
    return std::popcount(lanes) * std::max(bytes, 4U) / cache_line_size(wave);
}

// A bank serves one dword in a cycle, to all lanes that ask for it. A card splits a wide access
// into groups of lanes, and no such split takes fewer cycles than the busiest bank needs.
unsigned busiest_bank(const uint32_t* addresses, uint32_t offset, uint32_t lanes, unsigned dwords) {
    // As a rule the lanes stay within one row of the banks, which is quick to see.
    const auto [lowest, highest] = std::ranges::minmax(std::span(addresses, lds_lanes_at_once));
    if (highest - lowest <= 4 * (lds_banks - dwords)) return lanes == 0 ? 0 : 1;

    std::array<std::array<uint32_t, lds_lanes_at_once>, lds_banks> asked;
    std::array<unsigned, lds_banks> sizes{};
    for_each_lane(lanes, [&](unsigned lane) {
        for (unsigned n = 0; n < dwords; ++n) {
            const uint32_t dword = (addresses[lane] + offset) / 4 + n;
            uint32_t* const bank = asked[dword % lds_banks].data();
            unsigned& size = sizes[dword % lds_banks];
            if (std::find(bank, bank + size, dword) == bank + size) bank[size++] = dword;
        }
    });
    return std::ranges::max(sizes);
}

void add_to_footprint(Counter& counter, Transfer::Kind kind, uint64_t address) {
    if (kind != Transfer::Kind::store) {
        counter.counts->footprint.add(Footprint::Direction::fetched, address);
        counter.instruction->read.include(address);
    }
    if (kind != Transfer::Kind::load) {
        counter.counts->footprint.add(Footprint::Direction::written, address);
        counter.instruction->written.include(address);
    }
}

}  // namespace

void count_instruction(Wave& wave, const Step& step) {
    wave.counter->instruction = step.get<InstructionCounts*>();
    ++wave.counter->instruction->runs;
}

void count_vector_instruction(Wave& wave, const Step& step) {
    count_instruction(wave, step);
    const uint64_t exec = wave.exec();
    wave.counter->instruction->active_lanes +=
        exec == wave.all_lanes ? wave.size : std::popcount(exec);
    ++wave.counter->load.vector_instructions;
}

void count_lds_step(Wave& wave, const Step& step) {
    count_lds_access(wave, wave.rows[step.rows[0]], step.get<DsOffset>().value, wave.exec(),
                     step.transfer->bytes);
}

void count_lds_access(const Wave& wave, const Row& addresses, uint32_t offset, uint64_t lanes,
                      unsigned bytes) {
    const unsigned dwords = std::min((bytes + 3) / 4, most_dwords);
    for (unsigned first = 0; first < wave.size; first += lds_lanes_at_once) {
        const auto active = static_cast<uint32_t>(lanes >> first);
        const unsigned least = round_up(std::popcount(active) * dwords, lds_banks) / lds_banks;
        const unsigned cycles =
            std::max(least, busiest_bank(&addresses[first], offset, active, dwords));
        wave.counter->load.lds_cycles += cycles;
        wave.counter->counts->lds_conflict_cycles += cycles - least;
    }
}

void count_scratch_access(const Wave& wave, uint64_t lanes, unsigned bytes) {
    wave.counter->counts->scratch_bytes += std::popcount(lanes) * bytes;
    wave.counter->load.cache_cycles += delivery_cycles(wave, lanes, bytes);
}

void count_memory_access(const Wave& wave, const LaneAccess& access) {
    const unsigned bytes = access.transfer.bytes;
    if (access.address == scratch_base) return count_scratch_access(wave, access.lanes, bytes);

    // A lane's bytes lie in at most two sectors.
    std::array<uint64_t, 2 * max_lanes> sectors;
    size_t count = 0;
    for_each_lane(access.lanes, [&](unsigned lane) {
        const uint64_t first = access.address + access.offsets[lane];
        for (const uint64_t address : {first, first + bytes - 1}) {
            const uint64_t sector = address & ~(Footprint::sector_size - 1);
            if (count == 0 || sectors[count - 1] != sector) sectors[count++] = sector;
        }
    });
    std::sort(sectors.begin(), sectors.begin() + count);

    uint64_t lines = 0;
    for (size_t n = 0; n < count; ++n) {
        add_to_footprint(*wave.counter, access.transfer.kind, sectors[n]);
        if (n == 0 || (sectors[n] ^ sectors[n - 1]) >= cache_line_size(wave)) ++lines;
    }
    wave.counter->load.cache_cycles += std::max(lines, delivery_cycles(wave, access.lanes, bytes));
}

}  // namespace gpu
