// What the instruction set needs from the machine around it. The driver defines all of this.
#pragma once

#include <cstddef>
#include <cstdint>
#include <string>
#include <string_view>

namespace gpu {

// A range of GPU addresses that is contiguous in the host's memory too.
struct Mapping {
    uint64_t begin = 0;
    uint64_t end = 0;
    std::byte* host = nullptr;  // Where `begin` lies.
    bool writable = false;
    bool executable = false;
    bool coherent_host = false;  // Fine-grained memory of the host's, as signals are.
};

// The mapping that holds the address, or an empty one. Any thread may ask.
Mapping find_mapping(uint64_t address);

// The bytes that the program asked the runtime for, as with one hipMalloc.
struct Allocation {
    uint64_t begin = 0;
    uint64_t end = 0;
};

// The one that holds the address or lies nearest to it, or an empty one if there is none.
Allocation nearest_allocation(uint64_t address);

unsigned compute_units();

// The name of the kernel whose descriptor lies at that address.
std::string kernel_name(uint64_t kernel_object);
// How that name starts for ROCr's own copy kernels, which come in no code object.
constexpr std::string_view unnamed_kernel = "(unnamed, at ";

// "OFFSET SYMBOL" of that descriptor in its code object, or nothing. The offset tells apart the
// copies that several libraries have of one kernel.
std::string kernel_identity(uint64_t kernel_object);

// The instruction's FILE:LINE:COLUMN, and those of its callers. Empty if the code has no lines.
std::string source_line(uint64_t instruction_address);

// A wave's interrupt, sent after it has written an event's number to that event's mailbox.
void raise_interrupt(uint32_t event_id);

// `failed` blames the program; `inconclusive` says that the software GPU cannot tell.
enum class Verdict : uint8_t { failed, inconclusive };

// Reports the verdict and ends the process.
[[noreturn]] void stop(Verdict verdict, const std::string& message);

}  // namespace gpu
