// Counts what one work-group does. Where a card's behaviour is not known, it counts the least.
#pragma once

#include <cstdint>

#include "isa/counts.h"
#include "isa/lane_access.h"

namespace gpu {

struct Counter {
    Counts* counts = nullptr;                  // Its thread's.
    InstructionCounts* instruction = nullptr;  // That is running.
    Load load{};
};

// The decoder emits these steps only while counting is on. The first two come before an
// instruction's own steps, and the third before a step that accesses the LDS.
void count_instruction(Wave& wave, const Step& step);
void count_vector_instruction(Wave& wave, const Step& step);
void count_lds_step(Wave& wave, const Step& step);

// Each takes a wave that has a counter.
void count_lds_access(const Wave& wave, const Row& addresses, uint32_t offset, uint64_t lanes,
                      unsigned bytes);
void count_scratch_access(const Wave& wave, uint64_t lanes, unsigned bytes);
void count_memory_access(const Wave& wave, const LaneAccess& access);

}  // namespace gpu
