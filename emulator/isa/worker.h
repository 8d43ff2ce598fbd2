// What one thread does for a launch.
#pragma once

#include <cstdint>
#include <deque>
#include <memory>
#include <unordered_map>
#include <vector>

#include "isa/address_space.h"
#include "isa/workgroup.h"

namespace gpu {

class Worker {
  public:
    // Takes work-groups until none is left, and returns when those that it took have ended.
    void work_on(Job& job);

  private:
    bool admit(Job& job);

    std::unordered_map<uint64_t, Code> code_;  // By kernel.
    uint64_t code_generation_ = 0;
    uint64_t next_ = 0;  // The work-groups that are taken, and not yet started.
    uint64_t end_ = 0;
    AddressSpace memory_;
    Counts counts_;
    std::deque<std::unique_ptr<Workgroup>> resident_;
    std::vector<std::unique_ptr<Workgroup>> spare_;
};

}  // namespace gpu
