// Finds functions in the libraries that the program has loaded.
#pragma once

#include <string_view>

namespace gpu {

// Returns the function of the library whose path holds `library`, or null.
void* loaded_function(std::string_view library, const char* name);

}  // namespace gpu
