#pragma once

#include <string>

namespace gpu {

// Adds a line to a file that several processes may share. If it cannot, the run ends.
void append_line(const std::string& path, const std::string& what, const std::string& line);

}  // namespace gpu
