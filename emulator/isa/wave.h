// The state of one wave.
#pragma once

#include <xmmintrin.h>

#include <array>
#include <cstddef>
#include <cstdint>
#include <cstring>
#include <span>
#include <string>

#include "isa/fault.h"
#include "isa/launch.h"
#include "isa/rules.h"

namespace gpu {

class AddressSpace;
class GlobalHistory;
class LdsHistory;
struct Counter;
struct Ordering;

constexpr unsigned max_lanes = 64;

// One vector register. A 64-bit value lies in two rows, the low words first.
struct alignas(64) Row : std::array<uint32_t, max_lanes> {};

// Rows beyond the VGPRs hold values that pass between the steps of one instruction.
namespace row {
constexpr unsigned vgpr_count = 256;
constexpr uint16_t first_temporary = 260;  // A four-row operand may start at v255.
constexpr uint16_t source(unsigned n) { return first_temporary + 2 * n; }
constexpr uint16_t result = first_temporary + 8;
constexpr uint16_t low_result = first_temporary + 10;
constexpr uint16_t unmasked = first_temporary + 12;
constexpr uint16_t discard = first_temporary + 14;
constexpr unsigned count = first_temporary + 16;
}  // namespace row

// Up to EXEC these are the instruction set's own numbers. Each of the others has a pair of words.
namespace sgpr {
constexpr uint16_t vcc = 106;
constexpr uint16_t m0 = 124;
constexpr uint16_t null = 125;
constexpr uint16_t exec = 126;
constexpr uint16_t scc = 128;
constexpr uint16_t zero = 130;
constexpr uint16_t discard = 132;
constexpr uint16_t vccz = 134;
constexpr uint16_t execz = 136;
constexpr uint16_t saved_exec = 138;
constexpr unsigned count = 140;
}  // namespace sgpr

// The MODE register.
struct Mode {
    uint32_t bits = 0;

    // `wide` picks the fields that f64 and f16 share.
    unsigned rounding(bool wide) const { return bits >> (wide ? 2 : 0) & 3; }
    bool keeps_denormal_inputs(bool wide) const { return (bits >> (wide ? 6 : 4) & 1) != 0; }
    bool keeps_denormal_results(bool wide) const { return (bits >> (wide ? 7 : 5) & 1) != 0; }
    bool dx10_clamp() const { return (bits >> 8 & 1) != 0; }
    bool ieee() const { return (bits >> 9 & 1) != 0; }
};

// How the host's floating-point unit must be set for an instruction.
enum class Arithmetic : uint8_t { f32, f64, f32_without_denormals, integer };

enum class State : uint8_t { running, sleeping, at_barrier, ended };

// What is known of an access beside its address.
namespace hint {
constexpr uint16_t glc = 1;
constexpr uint16_t slc = 2;
constexpr uint16_t nonvolatile = 4;  // What it reads stays cached after the kernel.
constexpr uint16_t of(bool has_glc, bool has_slc) {
    return (has_glc ? glc : 0) | (has_slc ? slc : 0);
}
}  // namespace hint

// How many registers a wave has been given.
struct RegisterCounts {
    unsigned vgprs = 0;
    unsigned sgprs = 0;
};

struct Wave {
    std::array<Row, row::count> rows;
    std::array<uint32_t, sgpr::count> sgprs{};
    uint64_t all_lanes = 0;
    unsigned size = 0;
    State state = State::ended;
    uint64_t pc = 0;  // While a block runs, of the instruction after it.

    Mode mode;
    std::array<uint32_t, 3> mxcsr_for{};  // By Arithmetic.
    uint32_t mxcsr = 0;                   // What the host has now.

    std::span<std::byte> lds;
    std::span<std::byte> scratch;
    AddressSpace* memory = nullptr;
    const Launch* launch = nullptr;
    std::array<uint32_t, 3> workgroup_id{};
    std::array<uint32_t, 3> workgroup_shape{};

    // What the checks need.
    Rules rules;
    // Each is null unless such races are checked.
    Ordering* ordering = nullptr;
    GlobalHistory* global_history = nullptr;
    LdsHistory* lds_history = nullptr;
    bool spans_two_units = false;  // Its work-group runs in gfx10's WGP mode.
    uint16_t hints = 0;            // Of the access that is under way.
    unsigned index = 0;            // In its work-group.
    unsigned compute_unit = 0;
    uint32_t launch_serial = 0;
    RegisterCounts registers;

    Counter* counter = nullptr;  // Null unless counting is on.

    template <typename T>
    T get(unsigned index) const {
        T value;
        std::memcpy(&value, &sgprs[index], sizeof value);
        return value;
    }

    template <typename T>
    void set(unsigned index, T value) {
        std::memcpy(&sgprs[index], &value, sizeof value);
    }

    // A mask has a bit for each lane, so it fills one SGPR or two.
    uint64_t mask(unsigned index) const { return get<uint64_t>(index) & all_lanes; }

    void set_mask(unsigned index, uint64_t value) {
        if (size == max_lanes) {
            set(index, value);
        } else {
            sgprs[index] = static_cast<uint32_t>(value);
        }
    }

    uint64_t exec() const { return mask(sgpr::exec); }
    bool scc() const { return sgprs[sgpr::scc] != 0; }
    void set_scc(bool value) { sgprs[sgpr::scc] = value ? 1 : 0; }
    void set_mode(uint32_t bits);

    void prepare(Arithmetic arithmetic) {
        if (arithmetic == Arithmetic::integer) return;
        const uint32_t wanted = mxcsr_for[static_cast<size_t>(arithmetic)];
        if (wanted != mxcsr) [[unlikely]] {
            mxcsr = wanted;
            _mm_setcsr(wanted);
            asm volatile("" ::: "memory");  // No operand may be loaded, and so used, earlier.
        }
    }

    // Each throws a Fault, which tells `what` the kernel did.
    [[noreturn]] void fail(const std::string& what, unsigned lane = whole_wave) const;
    [[noreturn]] void unsupported(const std::string& what) const;
    [[noreturn]] void broke(Rule rule, const std::string& what, unsigned lane = whole_wave) const;
};

}  // namespace gpu
