// Finds the loops in which a wave waits for another by reading the same place of the LDS again and
// again. In machine code nothing else tells an atomic load of the LDS from a plain one.
#pragma once

#include <array>
#include <cstdint>
#include <vector>

#include "isa/step.h"

namespace gpu {

// It is told of one block's instructions, each by its address.
class SpinFinder {
  public:
    explicit SpinFinder(uint64_t block_address) : block_address_(block_address) {}

    void note_read(uint64_t address, size_t step) { reads_.push_back({address, step}); }

    void note_change(uint64_t address, unsigned first_vgpr, unsigned count) {
        std::fill_n(&changed_at_[first_vgpr], count, address);
    }

    // Marks the steps that spin, given where the block's last instruction branches to.
    void mark(uint64_t target, std::vector<Step>& steps) const {
        if (target < block_address_) return;
        for (const Read& read : reads_) {
            Step& step = steps[read.step];
            if (read.address >= target && changed_at_[step.rows[0]] < target) {
                std::get<LdsAddress>(step.operands).spins = true;
            }
        }
    }

  private:
    struct Read {
        uint64_t address;
        size_t step;
    };

    uint64_t block_address_;
    std::vector<Read> reads_;
    std::array<uint64_t, row::count> changed_at_{};
};

}  // namespace gpu
