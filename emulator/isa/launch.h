// Runs kernels. This is the instruction set's entry point.
#pragma once

#include <array>
#include <cstdint>

#include "card.h"

namespace gpu {

// One kernel dispatch, as its AQL packet describes it. All addresses are the GPU's.
struct Launch {
    Target target{};
    std::array<uint32_t, 3> grid{};  // In work-items.
    std::array<uint32_t, 3> workgroup{};
    uint32_t private_segment_size = 0;
    uint32_t group_segment_size = 0;
    uint64_t kernel_object = 0;
    uint64_t kernarg_address = 0;
    uint64_t packet_address = 0;
    uint64_t queue_address = 0;  // Of the queue's amd_queue_t.
    uint64_t dispatch_id = 0;
};

// Returns when the whole grid has run. Several queues' threads may call it at once.
void run(const Launch& launch);

// Drops decoded code, because the memory that it came from may have changed.
void forget_code();

// Empties every compute unit's vector cache, its scalar cache, or both.
void invalidate_caches(bool vector, bool scalar);

}  // namespace gpu
