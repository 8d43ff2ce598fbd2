// The three instructions around the Newton iteration that a compiler emits for a division. The
// first scales the operands so that no step overflows or goes denormal, the second undoes that in
// the last step, and the third deals with zeros, infinities and NaNs.
#include "isa/lanes/float_bits.h"

namespace gpu::LANES {
namespace {

template <typename T>
constexpr int scale_exponent = sizeof(T) == 8 ? 128 : 64;

// `x` is the denominator or the numerator. The carry says that only one of the two gets scaled.
template <typename T>
Carried<T> scale(T x, T denominator, T numerator) {
    using F = Float<T>;
    using Word = typename F::Word;
    const T up = F::power_of_two(scale_exponent<T>);
    const T down = F::power_of_two(-scale_exponent<T>);
    const T largest_invertible = F::power_of_two(F::bias - 1);
    const bool huge_quotient =
        F::exponent(numerator) - F::exponent(denominator) >= 3 * (F::bias + 1) / 4;
    const bool tiny_quotient = std::fabs(numerator) * largest_invertible < std::fabs(denominator);
    const bool tiny_reciprocal = std::fabs(denominator) > largest_invertible;
    const bool tiny_numerator = F::exponent(numerator) <= (sizeof(T) == 8 ? 53 : 23);
    const bool denormal_denominator = F::exponent(denominator) == 0;
    const bool has_zero = pick(numerator == 0, numerator, denominator) == 0;

    // From the case that counts least to the one that counts most.
    const T unscaled = 1;
    T factor = pick(tiny_numerator, up, unscaled);
    factor = pick(tiny_quotient, pick(x == numerator, up, unscaled), factor);
    factor = pick(tiny_reciprocal,
                  pick(tiny_quotient, pick(x == denominator, down, unscaled), down), factor);
    factor = pick(denormal_denominator, up, factor);
    factor = pick(huge_quotient, pick(x == denominator, up, unscaled), factor);
    Word uneven = pick(tiny_quotient, Word{1}, 0);
    uneven = pick(denormal_denominator, Word{0}, uneven);
    uneven = pick(huge_quotient, Word{1}, uneven);
    uneven = pick(has_zero, Word{0}, uneven);
    return {pick(has_zero, F::from(F::sign | F::infinity | F::quiet), x * factor), uneven != 0};
}

// a * b + c, scaled back and rounded once, also where the result is denormal.
template <typename T>
T unscale(T a, T b, T c) {
    using F = Float<T>;
    const T sum = std::fma(a, b, c);
    if (F::exponent(c) > F::bias) return sum * F::power_of_two(scale_exponent<T>);
    const T down = F::power_of_two(-scale_exponent<T>);
    const T result = sum * down;
    const T half_step = F::power_of_two(scale_exponent<T> - F::bias - F::fraction_bits);
    const T error = std::fma(a, b, c - sum);
    const bool false_tie = std::fabs(sum - result / down) == half_step && error != 0;
    return false_tie ? (sum + std::copysign(half_step, error)) * down : result;
}

template <typename T>
Operation final_step() {
    static const Operation scaled = lanewise(
        [](T a, T b, T c, bool uneven) { return uneven ? unscale(a, b, c) : std::fma(a, b, c); });
    static const Operation plain = lanewise([](T a, T b, T c) { return std::fma(a, b, c); });
    Operation operation = scaled;
    operation.run = [](Wave& wave, const Step& step) {
        ((wave.mask(sgpr::vcc) & wave.exec()) == 0 ? plain : scaled).run(wave, step);
    };
    return operation;
}

template <typename T>
T fix_up(T quotient, T denominator, T numerator) {
    using F = Float<T>;
    const T infinity = F::from(F::infinity);
    const T top = std::fabs(numerator);
    const T bottom = std::fabs(denominator);
    const bool underflows =
        F::exponent(numerator) - F::exponent(denominator) < -(F::bias + F::fraction_bits);

    // A scaled quotient that is not finite has overflowed.
    auto bits = std::min(F::magnitude(quotient), F::infinity);
    bits = underflows ? 0 : bits;
    bits = bottom == infinity || top == 0 ? 0 : bits;
    bits = bottom == 0 || top == infinity ? F::infinity : bits;
    bits |= (F::bits(numerator) ^ F::bits(denominator)) & F::sign;
    bits = top == bottom && (top == 0 || top == infinity) ? F::sign | F::infinity | F::quiet : bits;
    bits = F::is_nan(denominator) ? F::bits(F::quieted(denominator)) : bits;
    bits = F::is_nan(numerator) ? F::bits(F::quieted(numerator)) : bits;
    return F::from(bits);
}

template <typename T>
void add_division_steps(Operations& table, std::string_view type) {
    table.add("v_", "div_scale", type, lanewise([](T x, T d, T n) { return scale(x, d, n); }));
    table.add("v_", "div_fmas", type, final_step<T>());
    table.add("v_", "div_fixup", type, lanewise([](T q, T d, T n) { return fix_up(q, d, n); }));
}

}  // namespace

void add_division(Operations& table) {
    add_division_steps<float>(table, "_f32");
    add_division_steps<double>(table, "_f64");
    const Operation half = table.find(Target::gfx900, "v_div_fixup_f32")->halved();
    table.add("v_div_fixup_f16", half.with(keeps_high_half));
    table.add("v_div_fixup_legacy_f16", half);
}

}  // namespace gpu::LANES
