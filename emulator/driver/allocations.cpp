#include "driver/allocations.h"

#include <cstdlib>
#include <mutex>

#include "driver/device.h"
#include "isa/settings.h"

namespace gpu {
namespace {

// ROCr packs small allocations side by side. With a mapping of its own, each gets the unmapped
// pages that libhsakmt leaves between two. This runs before ROCr reads its settings.
[[gnu::constructor]] void keep_allocations_apart() {
    if (checks_bounds()) setenv("HSA_DISABLE_FRAGMENT_ALLOCATOR", "1", 1);
}

}  // namespace

void Allocations::add(uint64_t address, uint64_t size) {
    const std::unique_lock lock(mutex_);
    by_begin_[address] = {address, address + size};
}

void Allocations::remove(uint64_t address) {
    const std::unique_lock lock(mutex_);
    by_begin_.erase(address);
}

Allocation Allocations::nearest(uint64_t address) {
    const std::shared_lock lock(mutex_);
    const auto above = by_begin_.upper_bound(address);
    if (above == by_begin_.begin()) return by_begin_.empty() ? Allocation{} : above->second;
    const Allocation& below = std::prev(above)->second;
    if (above == by_begin_.end() || address < below.end) return below;
    return address - below.end < above->first - address ? below : above->second;
}

Allocation nearest_allocation(uint64_t address) { return device().allocations.nearest(address); }

}  // namespace gpu
