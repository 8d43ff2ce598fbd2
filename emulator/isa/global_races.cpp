#include "isa/global_races.h"

#include <cstring>
#include <thread>

namespace gpu {
namespace {

constexpr auto relaxed = std::memory_order_relaxed;

// Stores those of a lane's bytes that lie in the line. Returns those that changed.
uint64_t store_across_lines(std::byte* place, const void* value, int64_t first, unsigned size) {
    const int64_t begin = std::max<int64_t>(-first, 0);
    const int64_t count = std::min<int64_t>(size, line_size - first) - begin;
    const std::byte* part = static_cast<const std::byte*>(value) + begin;
    const bool changes = std::memcmp(place + begin, part, count) != 0;
    std::memcpy(place + begin, part, count);
    return changes ? bit_run(first + begin, count) : 0;
}

// Runs the part of a store that lies in one line. Returns the bytes that it changed, to the dword.
template <unsigned size>
uint64_t store_in_line(const LaneAccess& access, uint64_t line, uint64_t lanes) {
    constexpr unsigned unit = std::min(size, 4U);
    // Copies, since a store of bytes might change any of them as far as the compiler knows.
    std::byte* const host = access.host;
    const uint64_t host_in_line = access.address - line;
    const Row* const values = access.data.first;
    const Row& offsets = access.offsets;
    uint64_t changed = 0;
    for_each_lane(lanes, [&](unsigned lane) {
        std::array<uint32_t, size / unit> words;
        for (unsigned n = 0; n < words.size(); ++n) words[n] = values[n][lane];
        std::byte* const place = host + offsets[lane];
        const uint64_t first = host_in_line + offsets[lane];
        if (first > line_size - size) [[unlikely]] {
            changed |= store_across_lines(place, words.data(), first, size);
            return;
        }
        for (unsigned n = 0; n < words.size(); ++n) {
            const bool differs = std::memcmp(place + unit * n, &words[n], unit) != 0;
            changed |= (differs ? bit_run(unit * n, unit) : 0) << first;
        }
        std::memcpy(place, words.data(), size);
    });
    return changed;
}

}  // namespace

// A wave that makes an access, and what it can be sure has already happened.
class GlobalHistory::Observer {
  public:
    Observer(const Wave& wave, Transfer::Kind kind)
        : wave_(wave),
          kind_(kind),
          own_{0, wave.ordering->workgroup, wave.ordering->barriers, wave.index, 0},
          follows_waves_(wave.ordering->has_waited(wave)),
          follows_workgroups_(wave.ordering->waited_for_workgroups) {}

    Touch touch(uint64_t bytes, bool writes) const {
        Touch made = own_;
        made.bytes = bytes;
        made.writes = writes ? 1 : 0;
        return made;
    }

    bool made(const Touch& touch) const {
        return touch.workgroup == own_.workgroup && touch.barriers == own_.barriers &&
               touch.wave == own_.wave;
    }

    bool follows(const Touch& touch) const {
        if (touch.workgroup != own_.workgroup) return follows_workgroups_;
        return touch.barriers != own_.barriers || touch.wave == own_.wave || follows_waves_;
    }

    void check(const Touch& touch, uint64_t line, uint64_t bytes) const {
        if ((touch.bytes & bytes) == 0 || follows(touch)) return;
        stop_at_race(Rule::global_race, wave_, kind_,
                     {line + std::countr_zero(touch.bytes & bytes), touch.workgroup, touch.wave,
                      touch.writes != 0});
    }

  private:
    const Wave& wave_;
    Transfer::Kind kind_;
    Touch own_;
    bool follows_waves_;
    bool follows_workgroups_;
};

bool GlobalHistory::Line::read(const Observer& observer, uint64_t bytes) {
    Touch* own = nullptr;
    unsigned other_readers = 0;
    for (Touch& touch : std::span(touches.data(), count)) {
        if (touch.writes) {
            observer.check(touch, address, bytes);
        } else if (observer.made(touch)) {
            own = &touch;
        } else if ((bytes & ~touch.bytes) == 0 && !observer.follows(touch)) {
            ++other_readers;
        }
    }
    if (own != nullptr) {
        own->bytes |= bytes;
    } else if (count < touches.size() && other_readers < 2) {
        // Two readers are enough: one of them is not the next writer.
        touches[count++] = observer.touch(bytes, false);
    } else {
        return true;
    }
    return false;
}

// Bytes that the write leaves as they were race with nothing. And whoever wrote the same value
// there no longer counts as their writer, since any order gives that value.
void GlobalHistory::Line::write(const Observer& observer, uint64_t bytes, uint64_t changed) {
    uint64_t own = changed;
    unsigned kept = 0;
    for (Touch touch : std::span(touches.data(), count)) {
        if (touch.writes && observer.made(touch)) {
            own |= touch.bytes;
            continue;
        }
        observer.check(touch, address, changed);
        touch.bytes &= ~(touch.writes ? bytes : changed);
        if (touch.bytes != 0) touches[kept++] = touch;
    }
    count = kept;
    if (own == 0) return;
    const size_t place = count < touches.size() ? count++ : replaced++ % touches.size();
    touches[place] = observer.touch(own, true);
}

struct GlobalHistory::Visit {
    size_t place;
    uint64_t key;  // Stands for the line in this launch.
    uint64_t address;
    uint64_t bytes;
    uint64_t lanes;
};

template <typename Use>
void GlobalHistory::with_lines(const Wave& wave, const LaneAccess& access, Use use) {
    constexpr uint64_t scatter = 0x9e3779b97f4a7c15;
    const bool stores = access.is(Transfer::Kind::store);
    // A lock waits for its memory, so all are fetched first.
    std::array<Visit, 2 * max_lanes> visits;
    size_t count = 0;
    for_each_line(access, [&](uint64_t address, uint64_t bytes, uint64_t lanes) {
        // Neighbours stay neighbours, and arrays that lie a power of two apart do not meet.
        const uint64_t number = address / line_size;
        const uint64_t shift = (number >> place_bits) * scatter >> (64 - place_bits);
        const size_t place = (number + shift) & bit_run(0, place_bits);
        const uint64_t key = address ^ wave.launch_serial * scatter;
        const WellRead& known = well_read_[place];
        if (!stores && known.key.load(relaxed) == key && (bytes & ~known.bytes.load(relaxed)) == 0)
            return;
        __builtin_prefetch(&lines_[place], 1);
        visits[count++] = {place, key, address, bytes, lanes};
    });
    for (const Visit& visit : std::span(visits.data(), count)) {
        Line& line = lines_[visit.place];
        while (line.taken.exchange(true, std::memory_order_acquire)) std::this_thread::yield();
        if (line.address != visit.address || line.launch != wave.launch_serial) {
            line.address = visit.address;
            line.launch = wave.launch_serial;
            line.count = 0;
        }
        use(line, visit);
        line.taken.store(false, std::memory_order_release);
    }
}

[[gnu::flatten]] void GlobalHistory::read(const Wave& wave, const LaneAccess& access) {
    if (wave.rules.spares_loads(Rule::global_race) && access.is(Transfer::Kind::load)) return;
    const Observer observer(wave, access.transfer.kind);
    with_lines(wave, access, [&](Line& line, const Visit& visit) {
        if (!line.read(observer, visit.bytes) || line.is_written()) return;
        WellRead& known = well_read_[visit.place];
        const uint64_t before =
            known.key.load(relaxed) == visit.key ? known.bytes.load(relaxed) : 0;
        known.bytes.store(before | visit.bytes, relaxed);
        known.key.store(visit.key, relaxed);
    });
}

// The bytes are stored under the lock, or two threads with the same value could both see a change.
[[gnu::flatten]] void GlobalHistory::store(const Wave& wave, const LaneAccess& access) {
    const Observer observer(wave, access.transfer.kind);
    with_lines(wave, access, [&](Line& line, const Visit& visit) {
        const uint64_t changed = with_size(access.transfer, [&](auto size) {
            return store_in_line<size>(access, visit.address, visit.lanes);
        });
        line.write(observer, visit.bytes, changed);
        well_read_[visit.place].key.store(0, relaxed);
    });
}

}  // namespace gpu
