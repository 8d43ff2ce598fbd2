// What the program has allocated, to the byte. The driver itself sees only whole pages.
#pragma once

#include <cstdint>
#include <map>
#include <shared_mutex>

#include "isa/machine.h"

namespace gpu {

class Allocations {
  public:
    void add(uint64_t address, uint64_t size);
    void remove(uint64_t address);
    Allocation nearest(uint64_t address);

  private:
    std::shared_mutex mutex_;
    std::map<uint64_t, Allocation> by_begin_;
};

}  // namespace gpu
