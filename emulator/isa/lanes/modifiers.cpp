// The steps around an operation, which bring its operands into rows and finish its result.
#include <immintrin.h>

#include "isa/lanes/float_bits.h"

namespace gpu::LANES {
namespace {

void broadcast(Wave& wave, const Step& step) {
    wave.rows[step.target].fill(step.get<Scalar>().read<uint32_t>(wave));
}

void broadcast_wide(Wave& wave, const Step& step) {
    const auto value = step.get<Scalar>().read<uint64_t>(wave);
    wave.rows[step.target].fill(static_cast<uint32_t>(value));
    wave.rows[step.target + 1].fill(value >> 32);
}

void expand_mask(Wave& wave, const Step& step) {
    const auto mask = step.get<Scalar>().read<uint64_t>(wave);
    Row& bits = wave.rows[step.target];
    for (unsigned first = 0; first < max_lanes; first += batch) {
        const auto part = static_cast<uint32_t>(mask >> first);
        for (unsigned lane = 0; lane < batch; ++lane) bits[first + lane] = part & lane_bits[lane];
    }
}

// The two conversions write temporary rows only, so they may ignore EXEC.
void widen_half(Wave& wave, const Step& step) {
    Row halves = wave.rows[step.rows[0]];
    if (!wave.mode.keeps_denormal_inputs(true)) {
        for (uint32_t& half : halves) half = Float<HalfBits>::flushed({half}).bits;
    }
    Row& floats = wave.rows[step.target];
#ifdef __F16C__
    for (unsigned lane = 0; lane < max_lanes; lane += 8) {
        const __m256i words =
            _mm256_and_si256(_mm256_load_si256(reinterpret_cast<__m256i*>(&halves[lane])),
                             _mm256_set1_epi32(0xffff));
        const __m128i packed =
            _mm_packus_epi32(_mm256_castsi256_si128(words), _mm256_extracti128_si256(words, 1));
        _mm256_store_ps(reinterpret_cast<float*>(&floats[lane]), _mm256_cvtph_ps(packed));
    }
#else
    for (unsigned lane = 0; lane < wave.size; ++lane)
        put(&floats[lane], half_to_float(halves[lane]));
#endif
}

void narrow_to_half(Wave& wave, const Step& step) {
    if (wave.mode.rounding(false) != 0 || wave.mode.rounding(true) != 0) {
        wave.unsupported("computes in f16 under a directed rounding mode");
    }
    const Row& floats = wave.rows[step.rows[0]];
    Row& halves = wave.rows[step.target];
#ifdef __F16C__
    for (unsigned lane = 0; lane < max_lanes; lane += 8) {
        const __m128i packed =
            _mm256_cvtps_ph(_mm256_load_ps(reinterpret_cast<const float*>(&floats[lane])),
                            _MM_FROUND_TO_NEAREST_INT);
        _mm256_store_si256(reinterpret_cast<__m256i*>(&halves[lane]),
                           _mm256_cvtepu16_epi32(packed));
    }
#else
    for (unsigned lane = 0; lane < wave.size; ++lane) {
        halves[lane] = float_to_half(std::bit_cast<float>(floats[lane]));
    }
#endif
    if (!wave.mode.keeps_denormal_results(true)) {
        for (uint32_t& half : halves) half = Float<HalfBits>::flushed({half}).bits;
    }
}

template <typename T>
Handler clamp() {
    return lanewise([](T x, Mode mode) {
               const T nan = mode.dx10_clamp() ? 0 : x;
               return Float<T>::is_nan(x) ? nan : x > 1 ? 1 : x > 0 ? x : 0;
           })
        .run;
}

// The output modifier multiplies by 2, 4 or a half. The card ignores it in IEEE mode and where
// denormals are kept.
template <typename T>
Handler scale() {
    return lanewise([](T x, OutputModifier modifier, Mode mode) {
               const bool ignored =
                   mode.ieee() || mode.keeps_denormal_results(modifier.has_wide_mode);
               const T factor = modifier.omod == 3 ? T{0.5} : static_cast<T>(2 * modifier.omod);
               return ignored ? x : x == 0 ? 0 : x * factor;
           })
        .run;
}

template <typename T>
Handler extract() {
    return lanewise([](T x, Shifts shifts) { return x << shifts.left >> shifts.right; }).run;
}

}  // namespace

void add_modifiers(Operations& table) {
    table.modifiers = {
        .broadcast = broadcast,
        .broadcast_wide = broadcast_wide,
        .expand_mask = expand_mask,
        .copy = lanewise([](uint32_t x) { return x; }).run,
        .extract = extract<uint32_t>(),
        .extract_signed = extract<int32_t>(),
        .insert = lanewise([](uint32_t x, uint32_t old, Insertion place) {
                      return (x << place.shift & ~place.kept_bits) | (old & place.kept_bits);
                  }).run,
        .change_sign = lanewise([](uint32_t x, SignChange sign) {
                           return (x & ~sign.cleared) ^ sign.flipped;
                       }).run,
        .change_sign_wide = lanewise([](uint64_t x, SignChange sign) {
                                return (x & ~(uint64_t{sign.cleared} << 32)) ^
                                       uint64_t { sign.flipped } << 32;
                            }).run,
        .widen_half = widen_half,
        .narrow_to_half = narrow_to_half,
        .clamp = clamp<float>(),
        .clamp_wide = clamp<double>(),
        .scale = scale<float>(),
        .scale_wide = scale<double>(),
        // Four bytes for each lane, after a base in M0.
        .lane_offsets = lanewise([](uint32_t m0, Lane lane, M0Bits base) {
                            return (m0 & base.mask) + 4 * lane.index;
                        }).run,
    };
}

}  // namespace gpu::LANES
