// Moves the lanes' data between rows and the host's memory.
#pragma once

#include <immintrin.h>

#include "isa/lanes/lanewise.h"

namespace gpu::LANES {

#ifdef __AVX2__
inline __m256i load_eight(const void* from) {
    return _mm256_loadu_si256(static_cast<const __m256i*>(from));
}

inline bool are_adjacent_dwords(const uint32_t* offsets) {
    const __m256i adjacent = _mm256_add_epi32(_mm256_set1_epi32(static_cast<int>(offsets[0])),
                                              _mm256_setr_epi32(0, 4, 8, 12, 16, 20, 24, 28));
    return _mm256_movemask_epi8(_mm256_cmpeq_epi32(load_eight(offsets), adjacent)) == -1;
}

// Eight lanes' dwords, by plain loads and shuffles: a gather is slower on most processors.
template <unsigned dwords>
[[gnu::always_inline]] inline void load_eight_lanes(const std::byte* base, const uint32_t* offsets,
                                                    uint32_t* target) {
    const auto store = [&](unsigned row, __m256 words) {
        _mm256_store_ps(reinterpret_cast<float*>(target + size_t{row} * max_lanes), words);
    };
    const auto at = [&](unsigned lane) {
        return reinterpret_cast<const float*>(base + offsets[lane]);
    };
    if constexpr (dwords == 1) {
        if (are_adjacent_dwords(offsets)) return store(0, _mm256_loadu_ps(at(0)));
        const auto broadcast = [&](unsigned lane) { return _mm256_broadcast_ss(at(lane)); };
        const auto four = [&](unsigned lane) {
            return _mm256_blend_ps(_mm256_blend_ps(broadcast(lane), broadcast(lane + 1), 0x22),
                                   _mm256_blend_ps(broadcast(lane + 2), broadcast(lane + 3), 0x88),
                                   0xcc);
        };
        store(0, _mm256_blend_ps(four(0), four(4), 0xf0));
    } else if constexpr (dwords == 2) {
        const auto broadcast = [&](unsigned lane) {
            return _mm256_broadcast_sd(reinterpret_cast<const double*>(at(lane)));
        };
        const auto four = [&](unsigned lane) {
            return _mm256_castpd_ps(
                _mm256_blend_pd(_mm256_blend_pd(broadcast(lane), broadcast(lane + 1), 2),
                                _mm256_blend_pd(broadcast(lane + 4), broadcast(lane + 5), 8), 12));
        };
        const __m256 first = four(0);
        const __m256 second = four(2);
        store(0, _mm256_shuffle_ps(first, second, 0x88));
        store(1, _mm256_shuffle_ps(first, second, 0xdd));
    } else {
        const auto two = [&](unsigned lane) { return _mm256_loadu2_m128(at(lane + 4), at(lane)); };
        const __m256 low_01 = _mm256_unpacklo_ps(two(0), two(1));
        const __m256 high_01 = _mm256_unpackhi_ps(two(0), two(1));
        const __m256 low_23 = _mm256_unpacklo_ps(two(2), two(3));
        const __m256 high_23 = _mm256_unpackhi_ps(two(2), two(3));
        store(0, _mm256_shuffle_ps(low_01, low_23, 0x44));
        store(1, _mm256_shuffle_ps(low_01, low_23, 0xee));
        store(2, _mm256_shuffle_ps(high_01, high_23, 0x44));
        store(3, _mm256_shuffle_ps(high_01, high_23, 0xee));
    }
}
#endif

template <typename T, unsigned count>
void load(std::byte* base, const Row& offsets, uint64_t lanes, const Data& data) {
    Row* const target = data.target;
#ifdef __AVX2__
    if constexpr (sizeof(T) == 4 && count != 3) {
        uint64_t left = lanes;
        for (unsigned first = 0; first < max_lanes; first += 8) {
            if ((lanes >> first & 0xff) != 0xff) continue;
            load_eight_lanes<count>(base, &offsets[first], &(*target)[first]);
            left &= ~(uint64_t{0xff} << first);
        }
        lanes = left;
    }
#endif
    for_each_lane(lanes, [&](unsigned lane) {
        std::array<T, count> values;
        std::memcpy(values.data(), base + offsets[lane], sizeof values);
        for (unsigned n = 0; n < count; ++n) target[n][lane] = static_cast<int64_t>(values[n]);
    });
}

template <typename T, unsigned count>
void store(std::byte* base, const Row& offsets, uint64_t lanes, const Data& data) {
    const Row* const source = data.first;
#ifdef __AVX2__
    if constexpr (sizeof(T) == 4 && count == 1) {
        // Only while the order of the lanes is kept: of two that meet, the higher one wins.
        for (unsigned first = 0; first < max_lanes; first += 8) {
            if ((lanes >> first & 0xff) != 0xff || !are_adjacent_dwords(&offsets[first])) break;
            std::memcpy(base + offsets[first], &(*source)[first], 32);
            lanes &= ~(uint64_t{0xff} << first);
        }
    }
#endif
    for_each_lane(lanes, [&](unsigned lane) {
        std::array<T, count> values;
        for (unsigned n = 0; n < count; ++n) values[n] = static_cast<T>(source[n][lane]);
        std::memcpy(base + offsets[lane], values.data(), sizeof values);
    });
}

template <typename T, unsigned count = 1>
constexpr Transfer loading = {load<T, count>, Transfer::Kind::load, sizeof(T) * count,
                              count > 1 ? &loading<T, 1> : nullptr};

template <typename T, unsigned count = 1>
constexpr Transfer storing = {store<T, count>, Transfer::Kind::store, sizeof(T) * count,
                              count > 1 ? &storing<T, 1> : nullptr};

}  // namespace gpu::LANES
