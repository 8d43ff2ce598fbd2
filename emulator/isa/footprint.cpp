#include "isa/footprint.h"

#include <bit>

namespace gpu {

void Footprint::add(Direction direction, uint64_t address) {
    Page& page = pages_[address / page_size];
    const uint64_t sector = uint64_t{1} << (address % page_size / sector_size);
    if (direction == Direction::written) {
        page.written |= sector;
    } else {
        page.fetched |= sector & ~page.written;
    }
}

void Footprint::merge(const Footprint& other) {
    for (const auto& [number, theirs] : other.pages_) {
        Page& ours = pages_[number];
        ours.fetched =
            (ours.fetched & ~theirs.only_written()) | (theirs.fetched & ~ours.only_written());
        ours.written |= theirs.written;
    }
}

uint64_t Footprint::bytes(Direction direction, std::vector<AddressRange> ranges,
                          double scale) const {
    // Ranges that share a page form one region, which as a rule is one array.
    std::ranges::sort(ranges, {}, &AddressRange::lowest);
    std::vector<AddressRange> regions;
    for (const AddressRange& range : ranges) {
        if (regions.empty() || range.lowest / page_size > regions.back().highest / page_size) {
            regions.push_back(range);
        }
        regions.back().include(range.highest);
    }

    std::vector<uint64_t> sectors(regions.size());
    for (const auto& [number, page] : pages_) {
        const uint64_t touched = direction == Direction::fetched ? page.fetched : page.written;
        if (touched == 0) continue;
        const auto region =
            std::ranges::lower_bound(regions, number * page_size, {}, &AddressRange::highest);
        sectors.at(region - regions.begin()) += std::popcount(touched);
    }

    uint64_t total = 0;
    for (size_t n = 0; n < regions.size(); ++n) {
        const uint64_t most =
            regions[n].highest / sector_size - regions[n].lowest / sector_size + 1;
        total += std::min(static_cast<uint64_t>(static_cast<double>(sectors[n]) * scale), most);
    }
    return total * sector_size;
}

}  // namespace gpu
