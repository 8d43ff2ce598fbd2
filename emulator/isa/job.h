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

    // A sample is spread evenly, from the grid's first work-group to its last.
    uint64_t number_in_grid(uint64_t turn) const {
        if (workgroups == grid_workgroups || turn == 0) return turn;
        return static_cast<__uint128_t>(turn) * (grid_workgroups - 1) / (workgroups - 1);
    }
};

}  // namespace gpu
