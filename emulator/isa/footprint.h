// The memory that a launch touches. Each part counts once, as if the L2 cache never lost any.
#pragma once

#include <algorithm>
#include <cstdint>
#include <unordered_map>
#include <vector>

namespace gpu {

// From the lowest address to the highest, both included.
struct AddressRange {
    uint64_t lowest = UINT64_MAX;
    uint64_t highest = 0;

    bool is_empty() const { return lowest > highest; }

    void include(uint64_t address) {
        lowest = std::min(lowest, address);
        highest = std::max(highest, address);
    }
};

class Footprint {
  public:
    // The least that a card moves to or from its memory.
    static constexpr uint64_t sector_size = 32;

    // A sector that the launch wrote before it read it is not fetched.
    enum class Direction : uint8_t { fetched, written };

    void add(Direction direction, uint64_t address);
    // Adds what another thread touched in the same launch.
    void merge(const Footprint& other);

    // Returns the bytes of a launch that has `scale` times as many work-groups as ran. Work-groups
    // share data, so the bytes are kept within the `ranges` that the instructions reached.
    uint64_t bytes(Direction direction, std::vector<AddressRange> ranges, double scale) const;

  private:
    static constexpr uint64_t page_size = 64 * sector_size;

    // Each has a bit for each sector.
    struct Page {
        uint64_t fetched = 0;
        uint64_t written = 0;

        uint64_t only_written() const { return written & ~fetched; }
    };

    std::unordered_map<uint64_t, Page> pages_;
};

}  // namespace gpu
