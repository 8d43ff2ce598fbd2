// One work-group: its waves, their LDS and their scratch memory.
#pragma once

#include <array>
#include <cstdint>
#include <memory>
#include <vector>

#include "isa/code.h"
#include "isa/counter.h"
#include "isa/job.h"
#include "isa/lds_races.h"

namespace gpu {

// It is used again for one work-group after another.
class Workgroup {
  public:
    void start(const Job& job, AddressSpace& memory, Counts& counts, uint64_t number);

    // Runs the waves in turn until all have ended, or wait, or have had a slice of time.
    void run_slice(Code& code);

    bool has_ended() const { return ended_; }
    // It sleeps, or has run so long that it may be waiting for a work-group that has not started.
    bool may_be_waiting() const;
    uint64_t instructions() const { return instructions_; }
    const Load& load() const { return counter_.load; }

  private:
    void lay_out(const std::array<uint32_t, 3>& shape, unsigned wave_size);
    void join(Wave& wave, unsigned index, const Job& job, AddressSpace& memory);
    void shuffle_order();
    void pass_barrier();

    std::vector<std::unique_ptr<Wave>> waves_;
    size_t wave_count_ = 0;
    std::vector<uint32_t> lds_;
    std::vector<uint32_t> scratch_;
    size_t lds_size_ = 0;
    size_t scratch_size_ = 0;  // Of one wave.

    // Each wave's work-item ids, kept while the shape stays the same.
    std::vector<std::array<Row, 3>> ids_;
    std::array<uint32_t, 4> layout_{};

    std::vector<uint8_t> order_;  // In which the waves take their next turns.
    uint64_t random_ = 0;
    Ordering ordering_;
    LdsHistory lds_history_;
    bool checks_lds_ = false;
    Counter counter_;

    uint64_t instructions_ = 0;
    bool slept_ = false;
    bool ended_ = true;
};

}  // namespace gpu
