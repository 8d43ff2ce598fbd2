// The local data share. Out of range, a read gives zero and a write is dropped.
#include "isa/lanes/addressing.h"
#include "isa/lanes/transfers.h"
#include "isa/lds_races.h"

namespace gpu::LANES {
namespace {

uint32_t usable_size(const Wave& wave, const Step& step) {
    return std::min<uint32_t>(wave.lds.size(), step.get<LdsAddress>().limit.read<uint32_t>(wave));
}

// Whether all lanes are inside the LDS, and aligned.
bool is_surely_plain(const Wave& wave, const Step& step, uint32_t offset) {
    // No address is above the bits that all of them have together.
    uint32_t bound = 0;
    for (size_t first = 0; first < wave.size; first += batch) {
        for (size_t lane = 0; lane < batch; ++lane) bound |= wave.rows[step.rows[0]][first + lane];
    }
    const uint32_t bytes = step.transfer->bytes;
    return uint64_t{bound} + offset + bytes <= usable_size(wave, step) &&
           ((bound | offset) & (std::bit_ceil(bytes) - 1)) == 0;
}

void check_alignment(const Wave& wave, unsigned bytes, const Row& offsets, uint64_t lanes,
                     LdsRoute route) {
    Rule rule = Rule::lds_alignment;
    uint32_t alignment = std::bit_ceil(bytes);
    if (wave.rules.has(Rule::wide_lds_alignment) && wave.spans_two_units && bytes > 4) {
        rule = Rule::wide_lds_alignment;
    } else if (!wave.rules.has(rule)) {
        return;
    } else if (route == LdsRoute::flat) {
        alignment = std::min(alignment, 4U);  // LLVM asks no more of a generic pointer.
    }
    lanes &= lanes_where([&](size_t lane) { return (offsets[lane] & (alignment - 1)) != 0; });
    if (lanes == 0) return;
    wave.broke(rule,
               "an access of " + std::to_string(bytes) + " bytes at LDS address " +
                   hex(offsets[std::countr_zero(lanes)]) +
                   " is misaligned; the card needs a multiple of " + std::to_string(alignment),
               std::countr_zero(lanes));
}

void check_m0(const Wave& wave, unsigned bytes, const Row& offsets, uint64_t lanes) {
    const uint32_t m0 = wave.sgprs[sgpr::m0];
    lanes &= lanes_where([&](size_t lane) { return offsets[lane] + bytes > m0; });
    if (lanes == 0) return;
    wave.broke(Rule::flat_lds_m0,
               "a flat access to LDS address " + hex(offsets[std::countr_zero(lanes)]) +
                   " lies beyond M0, which is " + hex(m0) + "; the card drops it",
               std::countr_zero(lanes));
}

std::ranges::min_max_result<uint32_t> extremes(const Row& row, unsigned lanes) {
#ifdef __AVX2__
    __m256i low = load_eight(row.data());
    __m256i high = low;
    const auto take = [&](__m256i for_low, __m256i for_high) {
        low = _mm256_min_epu32(low, for_low);
        high = _mm256_max_epu32(high, for_high);
    };
    for (size_t first = 8; first < lanes; first += 8)
        take(load_eight(&row[first]), load_eight(&row[first]));
    take(_mm256_permute4x64_epi64(low, 0x4e), _mm256_permute4x64_epi64(high, 0x4e));
    take(_mm256_shuffle_epi32(low, 0x4e), _mm256_shuffle_epi32(high, 0x4e));
    take(_mm256_shuffle_epi32(low, 0xb1), _mm256_shuffle_epi32(high, 0xb1));
    return {static_cast<uint32_t>(_mm256_cvtsi256_si32(low)),
            static_cast<uint32_t>(_mm256_cvtsi256_si32(high))};
#else
    return std::ranges::minmax(std::span(row.data(), lanes));
#endif
}

// What the lanes touch with `bytes` bytes at their addresses plus each offset. Idle lanes may widen
// it.
Span span_of(const Wave& wave, const Row& addresses, std::array<uint32_t, 2> offsets,
             unsigned bytes) {
    const auto [lowest, highest] = extremes(addresses, wave.size);
    const uint64_t last = uint64_t{highest} + std::max(offsets[0], offsets[1]) + bytes - 1;
    if (last > ~0U) return {0, ~0U};
    return {lowest + std::min(offsets[0], offsets[1]), static_cast<uint32_t>(last)};
}

[[gnu::noinline]] void note_read(Wave& wave, const Transfer& transfer, const Row& addresses,
                                 std::array<uint32_t, 2> offsets, uint64_t lanes) {
    if (wave.rules.spares_loads(Rule::lds_race) && transfer.kind == Transfer::Kind::load) return;
    LdsRead& read = wave.lds_history->next_read();
#pragma GCC ivdep
    for (size_t lane = 0; lane < max_lanes; ++lane) read.addresses[lane] = addresses[lane];
    read.offsets = offsets;
    read.transfer = &transfer;
    read.lanes = lanes;
    read.wave = wave.index;
    wave.lds_history->note_read(wave, span_of(wave, addresses, offsets, transfer.bytes));
}

void note_direct_read(Wave& wave, const Step& step, std::array<uint32_t, 2> offsets) {
    if (step.get<LdsAddress>().spins) {
        wave.ordering->note_wait(wave);
    } else if (wave.lds_history != nullptr) {
        note_read(wave, *step.transfer, wave.rows[step.rows[0]], offsets, wave.exec());
    }
}

// Checks the access for races, and runs it. An atomic without a result counts as a read.
void run_checking_races(Wave& wave, const LaneAccess& access, LdsRoute route) {
    const bool is_atomic = access.is(Transfer::Kind::atomic);
    if (is_atomic && access.has_result(wave)) {
        wave.ordering->note_wait(wave);
    } else if (wave.lds_history != nullptr && access.is(Transfer::Kind::store)) {
        const Span span = span_of(wave, access.offsets, {}, access.transfer.bytes);
        return wave.lds_history->store(wave, access, span);
    } else if (wave.lds_history != nullptr && (is_atomic || route == LdsRoute::flat)) {
        note_read(wave, access.transfer, access.offsets, {}, access.lanes);
    }
    access.run();
}

[[gnu::noinline]] void access_checking_each(Wave& wave, const Step& step, Row addresses,
                                            uint32_t offset, const Data& data) {
    for (uint32_t& address : addresses) address += offset;
    transfer_in_lds(wave, *step.transfer, addresses, wave.exec(), data, usable_size(wave, step),
                    LdsRoute::direct);
}

#ifdef __AVX2__
// In a matrix product, eight neighbouring lanes nearly always read within the eight dwords from the
// first one's on. If all do, one load and one permutation serve each eight. Returns whether they
// did.
template <unsigned count, unsigned lanes>
bool read_windows(Wave& wave, const Step& step, std::array<uint32_t, 2> offsets) {
    const uint32_t* const addresses = wave.rows[step.rows[0]].data();
    __m256i distances[lanes / 8];  // An std::array would drop the type's alignment.
    __m256i any_distance = _mm256_setzero_si256();
    __m256i highest = any_distance;
    for (size_t group = 0; group < lanes / 8; ++group) {
        const __m256i eight = load_eight(addresses + 8 * group);
        distances[group] =
            _mm256_sub_epi32(eight, _mm256_set1_epi32(static_cast<int>(addresses[8 * group])));
        any_distance = _mm256_or_si256(any_distance, distances[group]);
        highest = _mm256_max_epu32(highest, eight);
    }
    const int64_t last = int64_t{usable_size(wave, step)} - std::max(offsets[0], offsets[1]) - 4;
    const __m256i limit = _mm256_set1_epi32(static_cast<int>(last));
    const __m256i faults =
        _mm256_or_si256(_mm256_andnot_si256(_mm256_set1_epi32(28), any_distance),
                        _mm256_xor_si256(_mm256_max_epu32(highest, limit), limit));
    // The distances are whole dwords, so each eight is aligned as its first is.
    uint32_t firsts = offsets[0] | offsets[1];
    for (size_t group = 0; group < lanes / 8; ++group) firsts |= addresses[8 * group];
    if (last < 0 || _mm256_testz_si256(faults, faults) == 0 || firsts % 4 != 0) return false;

    const std::byte* const lds = wave.lds.data();
    Row* const target = &wave.rows[step.target];
    for (size_t group = 0; group < lanes / 8; ++group) {
        const std::byte* const window = lds + addresses[8 * group];
        const __m256i picks = _mm256_srli_epi32(distances[group], 2);
        for (unsigned n = 0; n < count; ++n) {
            _mm256_store_si256(reinterpret_cast<__m256i*>(&target[n][8 * group]),
                               _mm256_permutevar8x32_epi32(load_eight(window + offsets[n]), picks));
        }
    }
    return true;
}
#endif

template <unsigned count>
[[gnu::noinline]] void read_scattered(Wave& wave, const Step& step,
                                      std::array<uint32_t, 2> offsets) {
    const Row addresses = wave.rows[step.rows[0]];
    const bool inside = is_surely_plain(wave, step, std::max(offsets[0], offsets[1]));
    for (unsigned n = 0; n < count; ++n) {
        const Data data = {&wave.rows[step.target + n]};
        if (inside) {
            step.transfer->run(wave.lds.data() + offsets[n], addresses, wave.exec(), data);
        } else {
            access_checking_each(wave, step, addresses, offsets[n], data);
        }
    }
}

}  // namespace

void return_zero(const Transfer& transfer, uint64_t lanes, const Data& data) {
    if (transfer.kind == Transfer::Kind::store) return;
    for_each_lane(lanes, [&](unsigned lane) {
        for (unsigned n = 0; n < transfer.rows(); ++n) data.target[n][lane] = 0;
    });
}

void transfer_in_lds(Wave& wave, const Transfer& transfer, const Row& offsets, uint64_t lanes,
                     const Data& data, uint32_t size, LdsRoute route) {
    const uint32_t last = size - transfer.bytes;
    const uint64_t inside =
        size < transfer.bytes ? 0 : lanes_where([&](size_t lane) { return offsets[lane] <= last; });
    prepare_atomics(wave, transfer, 0, offsets, lanes & inside);
    check_alignment(wave, transfer.bytes, offsets, lanes & inside, route);
    if (route == LdsRoute::flat && wave.rules.has(Rule::flat_lds_m0)) {
        check_m0(wave, transfer.bytes, offsets, lanes & inside);
    }
    const LaneAccess access = {transfer, wave.lds.data(), 0, offsets, lanes & inside, data};
    if (wave.ordering != nullptr) {
        run_checking_races(wave, access, route);
    } else {
        access.run();
    }
    return_zero(transfer, lanes & ~inside, data);
}

void access_lds(Wave& wave, const Step& step) {
    const uint32_t offset = step.get<LdsAddress>().offsets[0];
    const Transfer::Kind kind = step.transfer->kind;
    if (wave.ordering != nullptr && kind == Transfer::Kind::load) {
        note_direct_read(wave, step, {offset, offset});
    }
    if (!is_surely_plain(wave, step, offset) || kind == Transfer::Kind::atomic ||
        (wave.lds_history != nullptr && kind == Transfer::Kind::store)) {
        return access_checking_each(wave, step, wave.rows[step.rows[0]], offset, step.data(wave));
    }
    step.transfer->run(wave.lds.data() + offset, wave.rows[step.rows[0]], wave.exec(),
                       step.data(wave));
}

template <unsigned count>
void read_lds_dwords(Wave& wave, const Step& step) {
    const std::array<uint32_t, 2> offsets = step.get<LdsAddress>().offsets;
    if (wave.ordering != nullptr) note_direct_read(wave, step, {offsets[0], offsets[count - 1]});
#ifdef __AVX2__
    if (wave.exec() == wave.all_lanes &&
        (wave.size == max_lanes ? read_windows<count, max_lanes>(wave, step, offsets)
                                : read_windows<count, batch>(wave, step, offsets))) {
        return;
    }
#endif
    read_scattered<count>(wave, step, offsets);
}

template void read_lds_dwords<1>(Wave&, const Step&);
template void read_lds_dwords<2>(Wave&, const Step&);

}  // namespace gpu::LANES
