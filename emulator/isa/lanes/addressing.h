// Works out each lane's address, checks it, and lets the step's transfer move the data.
#pragma once

#include "isa/lanes/lanewise.h"

namespace gpu::LANES {

void access_lds(Wave& wave, const Step& step);
// The commonest reads, of one dword or a pair.
template <unsigned count>
void read_lds_dwords(Wave& wave, const Step& step);
void access_flat(Wave& wave, const Step& step);
void access_scratch(Wave& wave, const Step& step);
void access_buffer(Wave& wave, const Step& step);

template <typename Predicate>
[[gnu::always_inline]] inline uint64_t lanes_where(Predicate predicate) {
    uint64_t lanes = 0;
    for (unsigned first = 0; first < max_lanes; first += batch) {
        const uint32_t bits =
            batch_mask([&](size_t lane) { return predicate(first + lane) ? ~0U : 0; });
        lanes |= uint64_t{bits} << first;
    }
    return lanes;
}

// What a load or an atomic gives in lanes whose address is out of range.
void return_zero(const Transfer& transfer, uint64_t lanes, const Data& data);

// A flat access to the LDS has rules of its own.
enum class LdsRoute : uint8_t { direct, flat };

// For the lanes' offsets in the LDS, from one base address, and in their scratch memory.
void transfer_in_lds(Wave& wave, const Transfer& transfer, const Row& offsets, uint64_t lanes,
                     const Data& data, uint32_t size, LdsRoute route);
void transfer_from(Wave& wave, const Transfer& transfer, uint64_t base, const Row& offsets,
                   uint64_t lanes, const Data& data);
void transfer_in_scratch(Wave& wave, const Transfer& transfer, const Row& offsets, uint64_t lanes,
                         const Data& data);

// Calls `visit` with each dword's transfer, offset and data, or once for what cannot be split.
template <typename Visit>
void for_each_dword(const Transfer& transfer, const Data& data, Visit visit) {
    if (transfer.by_dword == nullptr) return visit(transfer, 0U, data);
    for (unsigned n = 0; n < transfer.rows(); ++n) {
        visit(*transfer.by_dword, 4 * n, Data{data.target + n, data.first + n, data.second});
    }
}

// Checks their alignment, and sets the mode for those on floating-point numbers.
inline void prepare_atomics(Wave& wave, const Transfer& transfer, uint64_t base, const Row& offsets,
                            uint64_t lanes) {
    if (transfer.kind != Transfer::Kind::atomic) return;
    wave.prepare(transfer.bytes == 8 ? Arithmetic::f64 : Arithmetic::f32);
    for_each_lane(lanes, [&](unsigned lane) {
        if ((base + offsets[lane]) % transfer.bytes == 0) return;
        wave.fail("made a wild access: an atomic at " + hex(base + offsets[lane]) +
                      ", which is not aligned",
                  lane);
    });
}

}  // namespace gpu::LANES
