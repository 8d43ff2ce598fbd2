// Flat, global and scratch addresses.
#include "isa/address_space.h"
#include "isa/counter.h"
#include "isa/lanes/addressing.h"
#include "isa/watch.h"

namespace gpu::LANES {
namespace {

// The lanes' addresses, in words as the registers hold them.
struct Addresses {
    Row low;
    Row high;

    uint64_t operator[](size_t lane) const { return low[lane] | uint64_t{high[lane]} << 32; }

    template <typename High>
    [[gnu::always_inline]] Addresses(uint64_t base, const Row& lows, High highs) {
        for (size_t lane = 0; lane < max_lanes; ++lane) {
            low[lane] = lows[lane] + static_cast<uint32_t>(base);
            high[lane] = highs(lane) + static_cast<uint32_t>(base >> 32) +
                         (low[lane] < static_cast<uint32_t>(base) ? 1 : 0);
        }
    }
};

// Serves the lowest lane, and with it all that lie in the same mapping. Returns those lanes.
uint64_t transfer_in_mapping(Wave& wave, const Transfer& transfer, const Addresses& addresses,
                             uint64_t lanes, const Data& data) {
    const unsigned lowest = std::countr_zero(lanes);
    const uint64_t address = addresses[lowest];
    const Mapping mapping = wave.memory->mapping(wave, address, transfer.bytes,
                                                 transfer.kind != Transfer::Kind::load, lowest);
    // Offsets have 32 bits, so the window is the part of the mapping that shares the high word.
    const auto high = static_cast<uint32_t>(address >> 32);
    const uint64_t begin = std::max(mapping.begin, uint64_t{high} << 32);
    const auto last =
        static_cast<uint32_t>(std::min(mapping.end - transfer.bytes, address | 0xffffffff) - begin);
    Row offsets;
    for (size_t lane = 0; lane < max_lanes; ++lane) {
        offsets[lane] = addresses.low[lane] - static_cast<uint32_t>(begin);
    }
    lanes &= lanes_where([&](size_t lane) {
        return ((offsets[lane] <= last ? 0 : 1) | (addresses.high[lane] ^ high)) == 0;
    });
    prepare_atomics(wave, transfer, begin, offsets, lanes);
    std::byte* const host = mapping.host + (begin - mapping.begin);
    if (wave.counter != nullptr) [[unlikely]] {
        count_memory_access(wave, {transfer, host, begin, offsets, lanes, data});
    }
    if (needs_watching(wave, mapping, transfer)) [[unlikely]] {
        run_watched(wave, mapping, {transfer, host, begin, offsets, lanes, data});
    } else {
        transfer.run(host, offsets, lanes, data);
    }
    return lanes;
}

void transfer_at(Wave& wave, const Transfer& transfer, const Addresses& addresses, uint64_t lanes,
                 const Data& data) {
    while (lanes != 0) {
        const uint32_t high = addresses.high[std::countr_zero(lanes)];
        if (high != lds_aperture >> 32 && high != scratch_aperture >> 32) {
            lanes &= ~transfer_in_mapping(wave, transfer, addresses, lanes, data);
            continue;
        }
        const uint64_t alike =
            lanes & lanes_where([&](size_t lane) { return addresses.high[lane] == high; });
        if (high == lds_aperture >> 32) {
            if (wave.counter != nullptr) {
                count_lds_access(wave, addresses.low, 0, alike, transfer.bytes);
            }
            transfer_in_lds(wave, transfer, addresses.low, alike, data, wave.lds.size(),
                            LdsRoute::flat);
        } else {
            transfer_in_scratch(wave, transfer, addresses.low, alike, data);
        }
        lanes &= ~alike;
    }
}

}  // namespace

void transfer_from(Wave& wave, const Transfer& transfer, uint64_t base, const Row& offsets,
                   uint64_t lanes, const Data& data) {
    transfer_at(wave, transfer, Addresses(base, offsets, [](size_t) { return 0U; }), lanes, data);
}

// The lanes' dwords take turns, so a lane's bytes are brought together around the transfer.
void transfer_in_scratch(Wave& wave, const Transfer& transfer, const Row& offsets, uint64_t lanes,
                         const Data& data) {
    static const Row zeros{};
    if (wave.counter != nullptr) count_scratch_access(wave, lanes, transfer.bytes);
    for_each_lane(lanes, [&](unsigned lane) {
        alignas(16) std::array<std::byte, 16> together{};
        std::array<std::byte*, 16> places{};
        for (unsigned n = 0; n < transfer.bytes; ++n) {
            const uint64_t offset = uint64_t{offsets[lane]} + n;
            const uint64_t place = (offset / 4 * wave.size + lane) * 4 + offset % 4;
            places[n] = wave.memory->host(wave, scratch_base + std::min<uint64_t>(place, ~0U), 1,
                                          true, lane);
            together[n] = *places[n];
        }
        transfer.run(together.data(), zeros, uint64_t{1} << lane, data);
        for (unsigned n = 0; n < transfer.bytes; ++n) *places[n] = together[n];
    });
}

void access_flat(Wave& wave, const Step& step) {
    const auto& address = step.get<FlatAddress>();
    wave.hints = address.hints;
    const uint64_t base = wave.get<uint64_t>(address.saddr) + int64_t{address.offset};
    const Row& lows = wave.rows[step.rows[0]];
    const Row& highs = wave.rows[step.rows[0] + 1];
    const uint32_t used_bits = address.saddr == sgpr::zero ? ~0U : 0;
    const Addresses addresses(base, lows, [&](size_t lane) { return highs[lane] & used_bits; });
    transfer_at(wave, *step.transfer, addresses, wave.exec(), step.data(wave));
}

void access_scratch(Wave& wave, const Step& step) {
    Row offsets = wave.rows[step.rows[0]];
    const int32_t immediate = step.get<FlatAddress>().offset;
    for (uint32_t& offset : offsets) offset += immediate;
    transfer_in_scratch(wave, *step.transfer, offsets, wave.exec(), step.data(wave));
}

}  // namespace gpu::LANES
