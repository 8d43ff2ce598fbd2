// What each mnemonic does.
#pragma once

#include <array>
#include <cstdint>
#include <map>
#include <string>
#include <string_view>

#include "isa/step.h"

namespace gpu {

// An operand's type decides its width, and what its constants and modifiers mean.
enum class Type : uint8_t {
    none,
    b16,
    u32,
    i32,
    u64,
    i64,
    f16,       // The operation sees an f32; steps before and after it convert.
    f16_bits,  // The operation sees the 16 bits.
    f16_pair,
    f32,
    f64,
    mask,  // A bit for each lane, in SGPRs.
    row,   // A whole VGPR, for an operation across lanes.
};

// Where an instruction departs from the rules of its format.
enum Trait : uint32_t {
    reads_target = 1 << 0,     // The last source is the destination's old value.
    literal_factor = 1 << 1,   // The second source is a literal.
    literal_last = 1 << 2,     // The last source is a literal.
    carries = 1 << 3,          // It writes a mask beside its result.
    keeps_high_half = 1 << 4,  // On gfx9 too, a 16-bit result leaves the other half alone.
    mixed = 1 << 5,            // Each source is f16 or f32, as the instruction says.
    high_half = 1 << 6,        // The data lie in the upper half of their register.
    low_half = 1 << 7,         // A load fills the lower half only.
    packed = 1 << 8,           // It runs on each half.
    paired = 1 << 9,           // Two LDS accesses, with an offset each.
    stride_64 = 1 << 10,
    returns = 1 << 11,          // An LDS atomic gives the old value.
    adds_lane = 1 << 12,        // The address comes from the lane's number.
    relative_source = 1 << 13,  // M0 is added to the register's number.
    relative_target = 1 << 14,
    across_lanes = 1 << 15,  // It takes its operands as they are, and may be scalar in part.
    scalar_result = 1 << 16,
    branches = 1 << 17,  // The immediate is a distance, and the operation gets the address.
    ends_block = 1 << 18,
    index_mode = 1 << 19,  // It switches VGPR indexing, which the decoder follows.
    at_once = 1 << 20,     // One step makes both accesses of a pair.
    formatted = 1 << 21,   // The descriptor says how many bytes each lane moves.
};

struct Operation {
    Handler run = nullptr;  // None where there is nothing to do, as for a wait.
    Type result = Type::none;
    std::array<Type, 4> sources{};
    uint32_t traits = 0;
    Handler saturating = nullptr;  // What runs in its place when an integer result is clamped.
    const Transfer* transfer = nullptr;

    bool has(uint32_t trait) const { return (traits & trait) != 0; }
    Operation with(uint32_t more) const;
    Operation or_clamped(const Operation& other) const;
    // The same on f16 in the place of each f32.
    Operation halved() const;
    Operation typed(Type new_result, std::array<Type, 4> new_sources) const;
};

// The steps that prepare operands and finish results.
struct Modifiers {
    Handler broadcast, broadcast_wide, expand_mask, copy;
    Handler extract, extract_signed, insert, change_sign, change_sign_wide;
    Handler widen_half, narrow_to_half;
    Handler clamp, clamp_wide, scale, scale_wide;
    Handler lane_offsets;
};

class Operations {
  public:
    Modifiers modifiers{};

    // `names` are separated by spaces. One that starts with "gfx8:" wins on that generation.
    void add(std::string_view names, const Operation& operation);
    // Each name is `prefix` + one of `names` + `suffix`.
    void add(std::string_view prefix, std::string_view names, std::string_view suffix,
             const Operation& operation);
    const Operation* find(Target target, std::string_view name) const;

  private:
    std::map<std::string, Operation, std::less<>> by_name_;
};

// With lanes for the best vector unit of this host, or the one that the environment names.
const Operations& operations();

void add_scalar_arithmetic(Operations& table);
void add_control(Operations& table);
void add_scalar_memory(Operations& table);
void add_images(Operations& table);
void add_cross_lane(Operations& table);
void add_atomics(Operations& table, Handler lds, Handler flat, Handler buffer);

// The files in lanes/ are compiled once into each of these.
namespace scalar {
void add_lanes(Operations& table);
}
namespace avx2 {
void add_lanes(Operations& table);
}

}  // namespace gpu
