// Finds the host's memory behind a GPU address, and ends the run at a wild one.
#pragma once

#include <array>
#include <cstddef>
#include <cstdint>

#include "isa/machine.h"
#include "isa/wave.h"

namespace gpu {

// Each wave finds its own scratch memory here. No process has such an address, and it still fits
// the 48 bits of a buffer descriptor.
constexpr uint64_t scratch_base = 0xffff'0000'0000;

// One thread's view, for one launch.
class AddressSpace {
  public:
    // The mapping that holds all of the bytes.
    Mapping mapping(const Wave& wave, uint64_t address, unsigned bytes, bool writes,
                    unsigned lane) {
        for (const Mapping& known : recent_) {
            if (holds(known, address, bytes) && (known.writable || !writes)) return known;
        }
        return look_up(wave, address, bytes, writes, lane);
    }

    std::byte* host(const Wave& wave, uint64_t address, unsigned bytes, bool writes,
                    unsigned lane) {
        const Mapping found = mapping(wave, address, bytes, writes, lane);
        return found.host + (address - found.begin);
    }

    void forget() { recent_ = {}; }

  private:
    static bool holds(const Mapping& mapping, uint64_t address, unsigned bytes) {
        return address >= mapping.begin && address < mapping.end && bytes <= mapping.end - address;
    }

    Mapping look_up(const Wave& wave, uint64_t address, unsigned bytes, bool writes, unsigned lane);

    std::array<Mapping, 8> recent_{};
    unsigned oldest_ = 0;
};

}  // namespace gpu
