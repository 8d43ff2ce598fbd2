// Finds an instruction's source line. `source_line` itself is declared in isa/machine.h.
#pragma once

#include <string_view>

namespace gpu {

// Keeps a copy of a code object that has line numbers. The runtime does not load those, and the
// program may free its own copy.
void keep_line_numbers(std::string_view code_object);

}  // namespace gpu
