// Makes an operation of a function on one lane's values. The compiler vectorises the loop around
// it, and the function's signature gives the operands' types.
#pragma once

#include <immintrin.h>

#include <bit>
#include <cstdint>
#include <type_traits>
#include <utility>

#include "isa/bits.h"
#include "isa/operations.h"

namespace gpu::LANES {

// Lanes run 32 at a time, which is a whole wave32 or half a wave64.
constexpr unsigned batch = 32;

constexpr std::array<uint32_t, batch> lane_bits = [] {
    std::array<uint32_t, batch> bits{};
    for (unsigned lane = 0; lane < batch; ++lane) bits[lane] = 1U << lane;
    return bits;
}();

// A batch's mask. `word` gives a lane's bit as a word of ones or zeros.
template <typename Word>
[[gnu::always_inline]] inline uint32_t batch_mask(Word word) {
    uint32_t bits = 0;
#ifdef __AVX2__
    alignas(32) std::array<uint32_t, batch> words;
#pragma GCC ivdep
    for (size_t lane = 0; lane < batch; ++lane) words[lane] = word(lane);
    for (size_t lane = 0; lane < batch; lane += 8) {
        const __m256 eight = _mm256_load_ps(reinterpret_cast<const float*>(&words[lane]));
        bits |= static_cast<uint32_t>(_mm256_movemask_ps(eight)) << lane;
    }
#else
    for (size_t lane = 0; lane < batch; ++lane) bits |= word(lane) & lane_bits[lane];
#endif
    return bits;
}

// Beside numbers, a function may take a bool (its bit of a mask), a HalfBits, a Words, and, after
// all of those, a Lane, a Mode or its step's ModifierOperands, none of which comes from a row.
struct HalfBits {
    uint32_t bits;
};
// A 64-bit integer as two rows hold it. Vectors of these need no shuffles.
template <typename High>
struct Words {
    uint32_t low;
    High high;
};
struct Lane {
    uint32_t index;
};
template <typename T>
concept ModifierOperands =
    std::is_same_v<T, Shifts> || std::is_same_v<T, Insertion> || std::is_same_v<T, SignChange> ||
    std::is_same_v<T, OutputModifier> || std::is_same_v<T, M0Bits>;

// It may give a number, a bool, a HalfBits, a Words, or this.
template <typename T>
struct Carried {
    T value;
    bool carry;
};

template <typename T>
constexpr Type type_of = Type::none;
template <>
inline constexpr Type type_of<bool> = Type::mask;
template <>
inline constexpr Type type_of<uint16_t> = Type::b16;
template <>
inline constexpr Type type_of<int16_t> = Type::b16;
template <>
inline constexpr Type type_of<uint32_t> = Type::u32;
template <>
inline constexpr Type type_of<int32_t> = Type::i32;
template <>
inline constexpr Type type_of<uint64_t> = Type::u64;
template <>
inline constexpr Type type_of<int64_t> = Type::i64;
template <typename High>
constexpr Type type_of<Words<High>> = std::is_signed_v<High> ? Type::i64 : Type::u64;
template <>
inline constexpr Type type_of<HalfBits> = Type::f16_bits;
template <>
inline constexpr Type type_of<float> = Type::f32;
template <>
inline constexpr Type type_of<double> = Type::f64;
template <typename T>
constexpr Type type_of<Carried<T>> = type_of<T>;

template <typename T>
constexpr bool has_carry = false;
template <typename T>
constexpr bool has_carry<Carried<T>> = true;

template <typename T>
constexpr bool is_words = false;
template <typename High>
constexpr bool is_words<Words<High>> = true;

template <typename T>
constexpr bool is_wide =
    type_of<T> == Type::u64 || type_of<T> == Type::i64 || type_of<T> == Type::f64;

// `first ? a : b` by masks. Where conditions build on each other, the compiler turns the plain form
// into branches, and then cannot vectorise.
template <typename T>
T pick(bool first, T a, std::type_identity_t<T> b) {
    using Word = std::conditional_t<sizeof(T) == 8, uint64_t, uint32_t>;
    const Word mask = -static_cast<Word>(first);
    return std::bit_cast<T>((std::bit_cast<Word>(a) & mask) | (std::bit_cast<Word>(b) & ~mask));
}

// One argument of the function, lane by lane.
template <typename T>
class Argument {
  public:
    Argument(const Wave& wave, const Step& step, size_t n)
        : words_(wave.rows[step.rows[n % step.rows.size()]].data()), mode_(wave.mode) {}

    T operator[](size_t lane) const {
        if constexpr (std::is_same_v<T, Lane>) {
            return {static_cast<uint32_t>(lane)};
        } else if constexpr (std::is_same_v<T, Mode>) {
            return mode_;
        } else if constexpr (std::is_same_v<T, HalfBits>) {
            return {words_[lane] & 0xffff};
        } else if constexpr (is_words<T>) {
            return {words_[lane], static_cast<decltype(T::high)>(words_[lane + max_lanes])};
        } else if constexpr (is_wide<T>) {
            return std::bit_cast<T>(words_[lane] | uint64_t{words_[lane + max_lanes]} << 32);
        } else if constexpr (sizeof(T) == 4) {
            return std::bit_cast<T>(words_[lane]);
        } else {
            return static_cast<T>(words_[lane]);
        }
    }

  private:
    const uint32_t* words_;
    Mode mode_;
};

template <ModifierOperands T>
class Argument<T> {
  public:
    Argument(const Wave& /*wave*/, const Step& step, size_t /*n*/) : operands_(step.get<T>()) {}

    T operator[](size_t /*lane*/) const { return operands_; }

  private:
    T operands_;
};

// Stores a lane's result, and gives its bit of the mask, as a word of ones or zeros.
template <typename T>
[[gnu::always_inline]] inline uint32_t put(uint32_t* word, T result) {
    if constexpr (std::is_same_v<T, bool>) {
        return result ? ~0U : 0;
    } else if constexpr (has_carry<T>) {
        put(word, result.value);
        return result.carry ? ~0U : 0;
    } else if constexpr (is_words<T>) {
        word[0] = result.low;
        word[max_lanes] = result.high;
    } else if constexpr (is_wide<T>) {
        word[0] = static_cast<uint32_t>(std::bit_cast<uint64_t>(result));
        word[max_lanes] = std::bit_cast<uint64_t>(result) >> 32;
    } else if constexpr (sizeof(T) == 4) {
        word[0] = std::bit_cast<uint32_t>(result);
    } else {
        word[0] = static_cast<uint16_t>(result);
    }
    return 0;
}

// Runs the operation into spare rows, and copies the active lanes from there.
void run_masked(Wave& wave, const Step& step, Handler operation, unsigned rows);

template <typename Function, typename Result, typename... Sources>
void run_lanes(Wave& wave, const Step& step, Argument<Sources>... sources) {
    uint32_t* const target = wave.rows[step.target].data();
    const size_t lanes = wave.size;
    uint64_t mask = 0;
    size_t first = 0;
    do {
        const uint32_t bits = batch_mask([&](size_t lane) {
            const Result result = Function{}(sources[first + lane]...);
            return put(target + first + lane, result);
        });
        mask |= uint64_t{bits} << first;
        first += batch;
    } while (first != lanes);
    if constexpr (std::is_same_v<Result, bool> || has_carry<Result>) {
        wave.set_mask(step.mask_target, mask & wave.exec());
    }
}

template <typename... Types>
constexpr Arithmetic arithmetic_of =
    std::disjunction_v<std::is_same<Types, float>...>    ? Arithmetic::f32
    : std::disjunction_v<std::is_same<Types, double>...> ? Arithmetic::f64
                                                         : Arithmetic::integer;

template <bool flushes, typename Function, typename Result, typename... Sources>
struct Lanewise {
    template <size_t... n>
    [[gnu::flatten]] static void run(Wave& wave, const Step& step) {
        if (!std::is_same_v<Result, bool> && wave.exec() != wave.all_lanes &&
            step.target < row::first_temporary) [[unlikely]] {
            return run_masked(wave, step, run<n...>, is_wide<Result> ? 2 : 1);
        }
        wave.prepare(flushes ? Arithmetic::f32_without_denormals
                             : arithmetic_of<Result, Sources...>);
        run_lanes<Function, Result, Sources...>(wave, step, Argument<Sources>(wave, step, n)...);
    }

    template <size_t... n>
    static Operation operation(std::index_sequence<n...> /*positions*/) {
        Operation made = {run<n...>, type_of<Result>, {}, has_carry<Result> ? carries : 0U};
        ((n < made.sources.size() ? made.sources[n] = type_of<Sources> : Type::none), ...);
        return made;
    }
};

template <bool flushes, typename Function, typename Result, typename... Sources>
Operation lane_operation(Result (Function::* /*signature*/)(Sources...) const) {
    return Lanewise<flushes, Function, Result, Sources...>::operation(
        std::index_sequence_for<Sources...>{});
}

template <typename Function>
Operation lanewise(Function /*function*/) {
    return lane_operation<false>(&Function::operator());
}

// For the f32 instructions that take denormals for zero in every mode.
template <typename Function>
Operation flushing(Function /*function*/) {
    return lane_operation<true>(&Function::operator());
}

void add_modifiers(Operations& table);
void add_integer(Operations& table);
void add_bitwise(Operations& table);
void add_floating(Operations& table);
void add_division(Operations& table);
void add_transcendental(Operations& table);
void add_conversions(Operations& table);
void add_comparisons(Operations& table);
void add_memory(Operations& table);

}  // namespace gpu::LANES
