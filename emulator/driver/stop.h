// Prints the software GPU's messages, and ends the process. `stop` itself is declared in
// isa/machine.h.
#pragma once

#include <cstdint>
#include <string>

#include "isa/machine.h"

namespace gpu {

std::string as_hex(uint64_t number);

void print_note(const std::string& text);

[[noreturn]] void stop_for_interrupt();

// For a call to the host that failed and set errno. The program is not to blame.
[[noreturn]] void stop_for_host(const std::string& action);

}  // namespace gpu
