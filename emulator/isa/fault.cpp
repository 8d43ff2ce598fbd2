#include "isa/fault.h"

#include "isa/bits.h"
#include "isa/wave.h"

namespace gpu {
namespace {

std::string coordinates(const std::array<uint32_t, 3>& id) {
    return "(" + std::to_string(id[0]) + ", " + std::to_string(id[1]) + ", " +
           std::to_string(id[2]) + ")";
}

std::string thread_name(const Wave& wave, unsigned lane) {
    const bool is_known = lane != whole_wave;
    const uint32_t item =
        wave.index * wave.size + (is_known ? lane : std::max(lowest_one(wave.exec()), 0));
    const auto [x, y, z] = wave.workgroup_shape;
    return (is_known ? "thread " : "the wave of thread ") +
           coordinates({item % x, item / x % y, item / x / y});
}

}  // namespace

void stop_at(const Wave& wave, uint64_t instruction_address, const Fault& fault) {
    std::string message = "kernel " + kernel_name(wave.launch->kernel_object) + " " + fault.what +
                          ". This was " + thread_name(wave, fault.lane) + " of block " +
                          coordinates(wave.workgroup_id);
    const std::string line = source_line(instruction_address);
    if (!line.empty()) message += ", at " + line;
    stop(fault.verdict, message);
}

}  // namespace gpu
