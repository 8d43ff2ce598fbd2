// A kernel's code, decoded a block at a time as waves reach it.
#pragma once

#include <cstdint>
#include <string>
#include <unordered_map>
#include <vector>

#include "isa/counts.h"
#include "isa/step.h"

namespace gpu {

// Instructions up to the next branch, barrier or end.
struct Block {
    uint64_t address = 0;
    uint64_t end = 0;
    uint32_t instructions = 0;
    std::vector<Step> steps;
    std::vector<uint64_t> step_addresses;  // Of each step's instruction.
    // Where waves last went from here: straight on, and elsewhere.
    std::array<Block*, 2> successors{};

    // What stops a wave at `end`.
    enum class Obstacle : uint8_t { none, unknown, forbidden, unmapped };
    Obstacle obstacle = Obstacle::none;
    Rule broken{};
    std::string reason;
};

// Each thread has its own, so nothing here is locked.
class Code {
  public:
    // Runs the wave until it waits, ends, or has had about `budget` instructions. Returns how many.
    uint64_t run(Wave& wave, uint64_t budget);

    CodeCounts counts;  // Empty unless counting is on.

  private:
    Block& block_at(const Wave& wave);

    std::unordered_map<uint64_t, Block> blocks_;
};

}  // namespace gpu
