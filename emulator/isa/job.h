// A launch, as the threads share it.
#pragma once

#include <atomic>
#include <cstdint>
#include <mutex>

#include "isa/counts.h"
#include "isa/descriptor.h"
#include "isa/global_races.h"

namespace gpu {

struct Job {
    const Launch& launch;
    Descriptor descriptor;
    uint64_t grid_workgroups;
    uint64_t code_generation;
    uint32_t serial;                        // Counts the process's launches, from 1.
    uint64_t workgroups = grid_workgroups;  // Fewer where only a sample of them runs.
    Rules rules{};
    GlobalHistory* history = nullptr;  // None unless races are checked.
    uint64_t run_length = 1;           // How many work-groups a thread takes at once.
    alignas(64) std::atomic<uint64_t> next_workgroup = 0;
    std::atomic<uint64_t> instructions = 0;
    std::mutex counts_mutex{};
    Counts counts{};

    bool has_work() const { return next_workgroup.load(std::memory_order_relaxed) < workgroups; }

    // A sample has the grid's first work-group, its last, and one from each equal part between.
    // The place in a part follows the golden ratio: an even stride could hit only the grid's edge.
    uint64_t number_in_grid(uint64_t turn) const {
        if (workgroups == grid_workgroups || turn == 0) return turn;
        if (turn == workgroups - 1) return grid_workgroups - 1;
        constexpr uint64_t golden_fraction = 0x9e3779b97f4a7c15;
        const uint64_t first = __uint128_t{turn} * grid_workgroups / workgroups;
        const uint64_t end = __uint128_t{turn + 1} * grid_workgroups / workgroups;
        return first + (__uint128_t{turn * golden_fraction} * (end - first) >> 64);
    }
};

}  // namespace gpu
