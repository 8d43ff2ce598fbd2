// What a launch has done, from which rocmbuild works out the least time that a card would take.
#pragma once

#include <cstdint>
#include <deque>
#include <map>
#include <string_view>
#include <vector>

#include "isa/footprint.h"

namespace gpu {

// Of one instruction in a kernel's code.
struct InstructionCounts {
    std::string_view mnemonic;
    uint64_t runs = 0;
    uint64_t active_lanes = 0;
    AddressRange read{};
    AddressRange written{};
};

// Steps point into it, so its elements must not move.
using CodeCounts = std::deque<InstructionCounts>;

// The work that a work-group gives to the parts of its compute unit.
struct Load {
    uint64_t vector_instructions = 0;
    uint64_t lds_cycles = 0;
    uint64_t cache_cycles = 0;
};

// Of a launch, or of one thread's share of it.
struct Counts {
    struct Opcode {
        uint64_t runs = 0;
        uint64_t active_lanes = 0;
    };

    std::map<std::string_view, Opcode> opcodes;
    Load total;
    Load least = {UINT64_MAX, UINT64_MAX, UINT64_MAX};  // That any work-group had, field by field.
    uint64_t lds_conflict_cycles = 0;                   // Those of `total` that conflicts cost.
    uint64_t scratch_bytes = 0;
    Footprint footprint;
    std::vector<AddressRange> read_ranges;
    std::vector<AddressRange> written_ranges;

    void add_workgroup(const Load& load) { add_loads(load, load); }
    // Adds the code's counts, and resets them.
    void take(CodeCounts& code);
    void merge(const Counts& other);

  private:
    void add_loads(const Load& sum, const Load& smallest);
};

}  // namespace gpu
