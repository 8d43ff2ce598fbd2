#pragma once

#include <array>
#include <cstdint>
#include <vector>

using Counts = std::array<unsigned, 256>;

// Counts each value of the bytes on the GPU. Throws std::runtime_error if HIP fails.
Counts histogram(const std::vector<std::uint8_t>& bytes);
