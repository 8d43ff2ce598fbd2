// The cards that the software GPU emulates.
#pragma once

#include <cstdint>

namespace gpu {

// Each has an instruction set of its own.
enum class Target : uint8_t { gfx803, gfx900, gfx906, gfx1010, gfx1030 };

constexpr bool is_gfx8(Target target) { return target == Target::gfx803; }
constexpr bool is_gfx10(Target target) { return target >= Target::gfx1010; }
// Tensile's kernels for gfx906 count on it, whatever the driver reports (ROCm/Tensile#1153).
constexpr bool has_sram_ecc(Target target) { return target == Target::gfx906; }

// The windows of the flat address space, 4 GiB each, that lead to a work-group's LDS and to a
// work-item's scratch memory.
constexpr uint64_t lds_aperture = uint64_t{1} << 48;
constexpr uint64_t scratch_aperture = uint64_t{2} << 48;

// What uninitialized memory and registers hold. It is a NaN of every width, and far beyond any
// array.
constexpr uint32_t poison = 0x7ff97ff9;

}  // namespace gpu
