// On gfx803, a cache line that was read through a buffer descriptor without bit 27 outlives its
// kernel. This follows such lines, and stops a later kernel that would get old bytes from one.
#pragma once

#include <atomic>

#include "isa/lane_access.h"

namespace gpu {

// Each compute unit has one of each.
enum class Cache : uint8_t { vector, scalar };

// Until a line outlives its kernel, no access needs to be followed.
inline std::atomic<bool> lines_linger = false;

inline bool may_meet_stale_lines(const Wave& wave) {
    return ((wave.hints & hint::nonvolatile) != 0 ||
            lines_linger.load(std::memory_order_relaxed)) &&
           wave.rules.has(Rule::stale_cache);
}

// Call it before the access runs.
void follow_lines(const Wave& wave, Cache cache, const LaneAccess& access);

// Empties that cache of the wave's compute unit.
void invalidate(const Wave& wave, Cache cache);

}  // namespace gpu
