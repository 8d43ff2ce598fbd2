// What ends a run from within a kernel. A step throws it, and the loop that runs the steps adds
// the place, so that no step has to keep track of that.
#pragma once

#include <cstdint>
#include <string>

#include "isa/machine.h"

namespace gpu {

struct Wave;

// In the place of a lane's number, where the wave acts as one.
constexpr unsigned whole_wave = ~0U;

struct Fault {
    Verdict verdict;
    std::string what;  // It follows the kernel's name.
    unsigned lane = whole_wave;
};

// Ends the run, and names the kernel, the thread, the block and the source line of the address.
[[noreturn]] void stop_at(const Wave& wave, uint64_t instruction_address, const Fault& fault);

}  // namespace gpu
