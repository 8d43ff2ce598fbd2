// An instruction is decoded once, into a few steps: one for each operand that needs work, one for
// the operation, and one for each modifier of the result.
#pragma once

#include <array>
#include <cstddef>
#include <cstdint>

#include "isa/operands.h"
#include "isa/wave.h"

namespace gpu {

struct Step;
using Handler = void (*)(Wave&, const Step&);

// The registers that a memory instruction fills or empties.
struct Data {
    Row* target = nullptr;
    const Row* first = nullptr;
    const Row* second = nullptr;  // Of an atomic that has two operands.
};

// What a memory instruction does once its addresses are known to be good.
struct Transfer {
    enum class Kind : uint8_t { load, store, atomic };

    void (*run)(std::byte* base, const Row& offsets, uint64_t lanes, const Data& data) = nullptr;
    Kind kind = Kind::load;
    unsigned bytes = 0;
    const Transfer* by_dword = nullptr;  // For loads and stores of several dwords.

    unsigned rows() const { return (bytes + 3) / 4; }
};

struct Step {
    Handler run = nullptr;
    uint16_t target = 0;                   // A row or an SGPR.
    uint16_t mask_target = sgpr::discard;  // The SGPR for a comparison or a carry.
    std::array<uint16_t, 4> rows{};        // The sources that are rows.
    Operands operands;
    const Transfer* transfer = nullptr;

    template <typename T>
    const T& get() const {
        return std::get<T>(operands);
    }

    // A memory step has its address in the first row, and its data in the next two.
    Data data(Wave& wave) const {
        return {&wave.rows[target], &wave.rows[rows[1]], &wave.rows[rows[2]]};
    }
};

}  // namespace gpu
