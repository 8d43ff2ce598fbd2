#include "isa/stale_lines.h"

#include <algorithm>
#include <cstring>
#include <mutex>

namespace gpu {
namespace {

struct CachedLine {
    uint64_t address = 0;
    uint64_t last_use = 0;
    uint32_t fetched_in = 0;  // The serial number of a launch.
    uint32_t stored_in = 0;
    bool nonvolatile = false;
    std::array<std::byte, line_size> bytes{};

    bool is_valid(uint32_t launch) const { return nonvolatile || fetched_in == launch; }
};

// 16 KiB, in sets of four lines.
class UnitCache {
  public:
    void load(const Wave& wave, uint64_t address, uint64_t bytes, const std::byte* memory) {
        const uint32_t launch = wave.launch_serial;
        CachedLine* line = find(address, launch);
        if (line == nullptr) {
            line = &*std::ranges::min_element(set_of(address), {}, [&](const CachedLine& way) {
                return way.is_valid(launch) ? way.last_use : 0;
            });
            *line = {.address = address,
                     .fetched_in = launch,
                     .nonvolatile = (wave.hints & hint::nonvolatile) != 0};
            if (line->nonvolatile) std::memcpy(line->bytes.data(), memory, line_size);
        } else if (line->fetched_in != launch && line->stored_in != launch) {
            for_each_lane(bytes, [&](unsigned byte) {
                if (line->bytes[byte] == memory[byte]) return;
                wave.broke(Rule::stale_cache,
                           "it read " + hex(address + byte) +
                               ", which has changed since an earlier kernel read it through a "
                               "buffer descriptor without bit 27; the card gives the old value");
            });
        }
        line->last_use = ++uses_;
    }

    // A kernel sees its own stores. But only the one that fetched the line is sure to be on the
    // unit that holds it: on a card, a copy kernel's stores leave the line as it is.
    void store(uint32_t launch, uint64_t address) {
        CachedLine* line = find(address, launch);
        if (line == nullptr) return;
        line->stored_in = launch;
        if (line->fetched_in == launch) *line = {};
    }

    void clear() { sets_ = {}; }

    std::mutex mutex;

  private:
    using Set = std::array<CachedLine, 4>;

    Set& set_of(uint64_t address) { return sets_[address / line_size % sets_.size()]; }

    CachedLine* find(uint64_t address, uint32_t launch) {
        for (CachedLine& line : set_of(address)) {
            if (line.address == address && line.is_valid(launch)) return &line;
        }
        return nullptr;
    }

    std::array<Set, 64> sets_{};
    uint64_t uses_ = 0;
};

UnitCache& cache_of(unsigned unit, Cache cache) {
    // Never destroyed: kernels may still run while the process exits.
    static auto* const caches = new std::array<UnitCache, 2>[compute_units()];
    return caches[unit][static_cast<size_t>(cache)];
}

}  // namespace

void follow_lines(const Wave& wave, Cache cache, const LaneAccess& access) {
    const bool loads = access.is(Transfer::Kind::load);
    if (access.is(Transfer::Kind::atomic) || (loads && (wave.hints & hint::glc) != 0)) return;
    if (loads && (wave.hints & hint::nonvolatile) != 0) lines_linger = true;
    UnitCache& unit = cache_of(wave.compute_unit, cache);
    const std::scoped_lock lock(unit.mutex);
    for_each_line(access, [&](uint64_t line, uint64_t bytes, uint64_t /*lanes*/) {
        if (loads) {
            unit.load(wave, line, bytes, access.host + static_cast<int64_t>(line - access.address));
        } else {
            unit.store(wave.launch_serial, line);
        }
    });
}

void invalidate(const Wave& wave, Cache cache) {
    if (!lines_linger) return;
    UnitCache& unit = cache_of(wave.compute_unit, cache);
    const std::scoped_lock lock(unit.mutex);
    unit.clear();
}

void invalidate_caches(bool vector, bool scalar) {
    if (!lines_linger) return;
    for (unsigned number = 0; number < compute_units(); ++number) {
        for (const Cache cache : {Cache::vector, Cache::scalar}) {
            if (!(cache == Cache::vector ? vector : scalar)) continue;
            UnitCache& unit = cache_of(number, cache);
            const std::scoped_lock lock(unit.mutex);
            unit.clear();
        }
    }
}

}  // namespace gpu
