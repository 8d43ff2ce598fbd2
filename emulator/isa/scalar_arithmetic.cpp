// The scalar unit's arithmetic, logic and comparisons.
#include <functional>

#include "isa/bits.h"
#include "isa/scalar_operation.h"

namespace gpu {
namespace {

template <typename T>
T test(Wave& wave, T result) {
    wave.set_scc(result != 0);
    return result;
}

// Sets SCC if the exact result does not fit.
template <typename T>
T fit(Wave& wave, int64_t exact) {
    wave.set_scc(exact != static_cast<T>(exact));
    return static_cast<T>(exact);
}

template <typename T>
T choose(Wave& wave, bool first, T a, T b) {
    wave.set_scc(first);
    return first ? a : b;
}

template <unsigned shift>
Operation shift_and_add() {
    return once([](Wave& wave, uint32_t a, uint32_t b) {
        return fit<uint32_t>(wave, (int64_t{a} << shift) + b);
    });
}

void add_sums(Operations& table) {
    const Operation add =
        once([](Wave& wave, int32_t a, int32_t b) { return fit<int32_t>(wave, int64_t{a} + b); });
    table.add("s_add_i32", add);
    table.add("s_addk_i32", add.with(reads_target));
    table.add("s_sub_i32", once([](Wave& wave, int32_t a, int32_t b) {
                  return fit<int32_t>(wave, int64_t{a} - b);
              }));
    table.add("s_add_u32", shift_and_add<0>());
    table.add("s_lshl1_add_u32", shift_and_add<1>());
    table.add("s_lshl2_add_u32", shift_and_add<2>());
    table.add("s_lshl3_add_u32", shift_and_add<3>());
    table.add("s_lshl4_add_u32", shift_and_add<4>());
    table.add("s_sub_u32", once([](Wave& wave, uint32_t a, uint32_t b) {
                  return fit<uint32_t>(wave, int64_t{a} - b);
              }));
    table.add("s_addc_u32", once([](Wave& wave, uint32_t a, uint32_t b) {
                  return fit<uint32_t>(wave, int64_t{a} + b + wave.sgprs[sgpr::scc]);
              }));
    table.add("s_subb_u32", once([](Wave& wave, uint32_t a, uint32_t b) {
                  return fit<uint32_t>(wave, int64_t{a} - b - wave.sgprs[sgpr::scc]);
              }));
    table.add("s_abs_i32",
              once([](Wave& wave, uint32_t a) { return test(wave, bit(a, 31) ? -a : a); }));
    table.add("s_absdiff_i32", once([](Wave& wave, uint32_t a, uint32_t b) {
                  return test(wave, bit(a - b, 31) ? b - a : a - b);
              }));
}

void add_products(Operations& table) {
    const Operation multiply = once([](Wave&, int32_t a, uint32_t b) { return a * b; });
    table.add("s_mul_i32", multiply);
    table.add("s_mulk_i32", multiply.with(reads_target));
    table.add("s_mul_hi_u32", once([](Wave&, uint32_t a, uint32_t b) -> uint32_t {
                  return uint64_t{a} * b >> 32;
              }));
    table.add("s_mul_hi_i32",
              once([](Wave&, int32_t a, int32_t b) -> uint32_t { return int64_t{a} * b >> 32; }));
}

template <typename T, typename Relation>
void add_comparison(Operations& table, std::string_view name, std::string_view type) {
    table.add("s_cmp_", name, type,
              once([](Wave& wave, T a, T b) { wave.set_scc(Relation{}(a, b)); }));
    table.add("s_cmpk_", name, type, once([](Wave& wave, T immediate, T value) {
                                         wave.set_scc(Relation{}(value, immediate));
                                     }).with(reads_target));
}

template <typename T>
void add_order(Operations& table, std::string_view type) {
    add_comparison<T, std::equal_to<>>(table, "eq", type);
    add_comparison<T, std::not_equal_to<>>(table, "lg", type);
    add_comparison<T, std::greater<>>(table, "gt", type);
    add_comparison<T, std::greater_equal<>>(table, "ge", type);
    add_comparison<T, std::less<>>(table, "lt", type);
    add_comparison<T, std::less_equal<>>(table, "le", type);
    table.add("s_", "min", type,
              once([](Wave& wave, T a, T b) { return choose(wave, a < b, a, b); }));
    table.add("s_", "max", type,
              once([](Wave& wave, T a, T b) { return choose(wave, a > b, a, b); }));
}

// The plain form, and the two that combine the source with EXEC.
template <typename T, typename Logic>
void add_logic(Operations& table, const std::string& name, std::string_view type, Logic /*logic*/) {
    table.add("s_", name, type,
              once([](Wave& wave, T a, T b) { return test(wave, Logic{}(a, b)); }));
    table.add("s_", name + "_saveexec", type, once([](Wave& wave, T a) {
                  const T old = wave.get<T>(sgpr::exec);
                  wave.set(sgpr::exec, test(wave, Logic{}(a, old)));
                  return old;
              }));
    table.add("s_", name + "_wrexec", type, once([](Wave& wave, T a) {
                  wave.set(sgpr::exec, test(wave, Logic{}(a, wave.get<T>(sgpr::exec))));
                  return wave.get<T>(sgpr::exec);
              }));
}

template <typename T>
void add_logic(Operations& table, std::string_view type) {
    add_logic<T>(table, "and", type, [](T a, T b) { return a & b; });
    add_logic<T>(table, "or", type, [](T a, T b) { return a | b; });
    add_logic<T>(table, "xor", type, [](T a, T b) { return a ^ b; });
    add_logic<T>(table, "andn1", type, [](T a, T b) { return ~a & b; });
    add_logic<T>(table, "andn2", type, [](T a, T b) { return a & ~b; });
    add_logic<T>(table, "orn1", type, [](T a, T b) { return ~a | b; });
    add_logic<T>(table, "orn2", type, [](T a, T b) { return a | ~b; });
    add_logic<T>(table, "nand", type, [](T a, T b) { return ~(a & b); });
    add_logic<T>(table, "nor", type, [](T a, T b) { return ~(a | b); });
    add_logic<T>(table, "xnor", type, [](T a, T b) { return ~(a ^ b); });
    table.add("s_", "not", type, once([](Wave& wave, T a) { return test(wave, ~a); }));
}

// Writes `pattern` at `stride` times the number of each group of four bits that is not zero.
template <typename T>
T mark_quads(T value, T pattern, unsigned stride) {
    T marks = 0;
    for (unsigned quad = 0; quad < bit_count<T> / 4; ++quad) {
        if ((value >> 4 * quad & 0xf) != 0) marks |= pattern << stride * quad;
    }
    return marks;
}

template <typename T>
void add_bits(Operations& table, std::string_view type) {
    constexpr unsigned last = bit_count<T> - 1;
    const auto add = [&](std::string_view name, const Operation& operation) {
        table.add("s_", name, type, operation);
    };
    add("mov", once([](Wave&, T a) { return a; }));
    add("cmov",
        once([](Wave& wave, T a, T old) { return wave.scc() ? a : old; }).with(reads_target));
    add("cselect", once([](Wave& wave, T a, T b) { return wave.scc() ? a : b; }));
    add("lshl", once([](Wave& wave, T a, uint32_t n) { return test(wave, a << (n & last)); }));
    add("lshr", once([](Wave& wave, T a, uint32_t n) { return test(wave, a >> (n & last)); }));
    add("bfm", once([](Wave&, uint32_t width, uint32_t offset) {
            return ((T{1} << (width & last)) - 1) << (offset & last);
        }));
    add("brev", once([](Wave&, T a) { return reverse_bits(a); }));
    add("bcnt0_i32", once([](Wave& wave, T a) { return test(wave, std::popcount(~a)); }));
    add("bcnt1_i32", once([](Wave& wave, T a) { return test(wave, std::popcount(a)); }));
    add("ff0_i32", once([](Wave&, T a) { return lowest_one(~a); }));
    add("ff1_i32", once([](Wave&, T a) { return lowest_one(a); }));
    add("flbit_i32", once([](Wave&, T a) { return highest_one(a); }));
    add("bitset0", once([](Wave&, uint32_t n, T old) {
                       return old & ~(T{1} << (n & last));
                   }).with(reads_target));
    add("bitset1",
        once([](Wave&, uint32_t n, T old) { return old | T{1} << (n & last); }).with(reads_target));
    add("bitcmp0", once([](Wave& wave, T a, uint32_t n) { wave.set_scc(!bit(a, n & last)); }));
    add("bitcmp1", once([](Wave& wave, T a, uint32_t n) { wave.set_scc(bit(a, n & last)); }));
    add("wqm", once([](Wave& wave, T a) { return test(wave, mark_quads<T>(a, 0xf, 4)); }));
    add("quadmask", once([](Wave& wave, T a) { return test(wave, mark_quads<T>(a, 1, 1)); }));
}

template <typename T>
Operation bit_field() {
    return once([](Wave& wave, T a, uint32_t place) {
        return test(wave, extract_bits(a, place % bit_count<T>, field(place, 22, 16)));
    });
}

template <typename T>
Operation shift_signed() {
    return once([](Wave& wave, T a, uint32_t n) { return test(wave, a >> n % bit_count<T>); });
}

void add_fields(Operations& table) {
    table.add("s_bfe_u32", bit_field<uint32_t>());
    table.add("s_bfe_i32", bit_field<int32_t>());
    table.add("s_bfe_u64", bit_field<uint64_t>());
    table.add("s_bfe_i64", bit_field<int64_t>());
    table.add("s_ashr_i32", shift_signed<int32_t>());
    table.add("s_ashr_i64", shift_signed<int64_t>());
    table.add("s_flbit_i32", once([](Wave&, int32_t a) { return highest_unlike_sign(a); }));
    table.add("s_flbit_i32_i64", once([](Wave&, int64_t a) { return highest_unlike_sign(a); }));
    table.add("s_sext_i32_i8", once([](Wave&, uint32_t a) { return signed_field(a, 7, 0); }));
    table.add("s_sext_i32_i16", once([](Wave&, uint32_t a) { return signed_field(a, 15, 0); }));
    table.add("s_pack_ll_b32_b16",
              once([](Wave&, uint32_t a, uint32_t b) { return (a & 0xffff) | b << 16; }));
    table.add("s_pack_lh_b32_b16",
              once([](Wave&, uint32_t a, uint32_t b) { return (a & 0xffff) | (b & 0xffff0000); }));
    table.add("s_pack_hh_b32_b16",
              once([](Wave&, uint32_t a, uint32_t b) { return a >> 16 | (b & 0xffff0000); }));
    table.add("s_bitreplicate_b64_b32", once([](Wave&, uint32_t a) {
                  uint64_t doubled = 0;
                  for_each_lane(a, [&](unsigned n) { doubled |= uint64_t{3} << 2 * n; });
                  return doubled;
              }));
}

unsigned relative(const Wave& wave, unsigned index, unsigned words) {
    const uint64_t moved = uint64_t{index} + wave.sgprs[sgpr::m0];
    if (moved + words > sgpr::scc) wave.unsupported("indexes beyond its SGPRs");
    return moved;
}

template <typename T>
void add_relative_moves(Operations& table, std::string_view type) {
    const Handler from = [](Wave& wave, const Step& step) {
        wave.set(step.target,
                 wave.get<T>(relative(wave, step.get<ScalarSources>()[0].index, sizeof(T) / 4)));
    };
    const Handler to = [](Wave& wave, const Step& step) {
        wave.set(relative(wave, step.target, sizeof(T) / 4),
                 step.get<ScalarSources>()[0].read<T>(wave));
    };
    table.add("s_", "movrels", type, {from, scalar_type<T>(), {scalar_type<T>()}});
    table.add("s_", "movreld", type, {to, scalar_type<T>(), {scalar_type<T>()}});
}

}  // namespace

void add_scalar_arithmetic(Operations& table) {
    add_sums(table);
    add_products(table);
    add_order<int32_t>(table, "_i32");
    add_order<uint32_t>(table, "_u32");
    add_comparison<uint64_t, std::equal_to<>>(table, "eq", "_u64");
    add_comparison<uint64_t, std::not_equal_to<>>(table, "lg", "_u64");
    add_logic<uint32_t>(table, "_b32");
    add_logic<uint64_t>(table, "_b64");
    add_bits<uint32_t>(table, "_b32");
    add_bits<uint64_t>(table, "_b64");
    add_fields(table);
    add_relative_moves<uint32_t>(table, "_b32");
    add_relative_moves<uint64_t>(table, "_b64");
    table.add("s_movk_i32", once([](Wave&, int32_t a) { return a; }));
    table.add("s_cmovk_i32", once([](Wave& wave, int32_t a, int32_t old) {
                                 return wave.scc() ? a : old;
                             }).with(reads_target));
}

}  // namespace gpu
