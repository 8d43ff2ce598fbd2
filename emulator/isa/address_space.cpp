#include "isa/address_space.h"

#include "isa/bits.h"

namespace gpu {
namespace {

std::string access_text(uint64_t address, unsigned bytes, bool writes) {
    return (writes ? "it wrote " : "it read ") + std::to_string(bytes) + " bytes at " +
           hex(address);
}

std::string place_text(uint64_t address, const Allocation& allocation) {
    const std::string name = "an allocation of " +
                             std::to_string(allocation.end - allocation.begin) + " bytes at " +
                             hex(allocation.begin);
    if (address < allocation.begin) {
        return std::to_string(allocation.begin - address) + " bytes before " + name;
    }
    if (address < allocation.end) {
        return std::to_string(address - allocation.begin) + " bytes into " + name;
    }
    if (address == allocation.end) return "just past the end of " + name;
    return std::to_string(address - allocation.end) + " bytes past the end of " + name;
}

[[noreturn]] void fail_wild_access(const Wave& wave, uint64_t address, unsigned bytes, bool writes,
                                   unsigned lane, bool is_mapped) {
    const Allocation nearest = nearest_allocation(address);
    wave.fail("made a wild access: " + access_text(address, bytes, writes) + ", which is " +
                  (is_mapped ? "read-only" : "not mapped") +
                  (nearest.end == 0 ? "" : ", " + place_text(address, nearest)),
              lane);
}

}  // namespace

Mapping AddressSpace::look_up(const Wave& wave, uint64_t address, unsigned bytes, bool writes,
                              unsigned lane) {
    if (address >> 32 == scratch_base >> 32) {
        const Mapping scratch = {scratch_base, scratch_base + wave.scratch.size(),
                                 wave.scratch.data(), true};
        if (!holds(scratch, address, bytes)) {
            wave.fail("made a wild access: it went beyond its scratch memory of " +
                          std::to_string(wave.scratch.size() / wave.size) + " bytes",
                      lane);
        }
        return scratch;
    }
    Mapping found = find_mapping(address);
    if (holds(found, address, 1) && !holds(found, address, bytes)) {
        // An access may straddle two allocations that lie side by side.
        const Mapping next = find_mapping(found.end);
        if (next.host == found.host + (found.end - found.begin) && (next.writable || !writes)) {
            found.end = next.end;
            found.writable = found.writable && next.writable;
            found.coherent_host = found.coherent_host && next.coherent_host;
        }
    }
    if (!holds(found, address, bytes) || (writes && !found.writable)) {
        fail_wild_access(wave, address, bytes, writes, lane, holds(found, address, bytes));
    }
    // With this rule, each allocation has a mapping of its own.
    const Allocation allocation =
        wave.rules.has(Rule::bounds) ? nearest_allocation(found.begin) : Allocation{};
    if (allocation.begin == found.begin && allocation.end != 0) {
        if (address + bytes > allocation.end) {
            // Compilers widen the scalar unit's loads, and drop what they read too much.
            if (lane == whole_wave && !writes && address < allocation.end) return found;
            wave.broke(Rule::bounds,
                       access_text(address, bytes, writes) + ", " + place_text(address, allocation),
                       lane);
        }
        found.end = allocation.end;
    }
    recent_[oldest_++ % recent_.size()] = found;
    return found;
}

}  // namespace gpu
