#include "isa/watch.h"

#include <cstring>

#include "isa/global_races.h"

namespace gpu {
namespace {

const Row no_offsets{};

// The card stores the operand instead. That is right only where the operation would do the same.
void run_as_host_atomics(const Wave& wave, const LaneAccess& access) {
    const Transfer& transfer = access.transfer;
    for_each_lane(access.lanes, [&](unsigned lane) {
        const uint64_t only = uint64_t{1} << lane;
        alignas(8) std::array<uint32_t, 2> trial{};
        std::memcpy(trial.data(), access.host + access.offsets[lane], transfer.bytes);
        transfer.run(reinterpret_cast<std::byte*>(trial.data()), no_offsets, only, access.data);
        for (unsigned n = 0; n < transfer.rows(); ++n) {
            if (trial[n] == access.data.first[n][lane]) continue;
            wave.broke(Rule::host_atomic,
                       "an atomic whose result is unused changes coherent host memory at " +
                           hex(access.address + access.offsets[lane]) +
                           "; the card stores the operand instead, which hangs printf and assert",
                       lane);
        }
        transfer.run(access.host, access.offsets, only, access.data);
    });
}

// A wave waits by an atomic that gives a result, or by a load that goes past the cache. Other
// atomics race with stores, but not with loads or each other, and so count as reads.
void check_for_races(const Wave& wave, const LaneAccess& access) {
    if (access.is(Transfer::Kind::atomic) ? access.has_result(wave)
                                          : (wave.hints & (hint::glc | hint::slc)) == hint::glc) {
        wave.ordering->note_wait(wave);
        wave.ordering->waited_for_workgroups = true;
    } else if (wave.global_history != nullptr) {
        wave.global_history->read(wave, access);
    }
}

}  // namespace

void run_watched(Wave& wave, const Mapping& mapping, const LaneAccess& access) {
    if (may_meet_stale_lines(wave)) follow_lines(wave, Cache::vector, access);
    if (!access.is(Transfer::Kind::store)) {
        if (wave.ordering != nullptr) check_for_races(wave, access);
    } else if (wave.global_history != nullptr) {
        return wave.global_history->store(wave, access);
    }
    if (access.is(Transfer::Kind::atomic) && mapping.coherent_host && !access.has_result(wave) &&
        wave.rules.has(Rule::host_atomic)) {
        return run_as_host_atomics(wave, access);
    }
    access.run();
}

void watch_scalar_load(Wave& wave, uint64_t address, std::byte* host, const Transfer& size) {
    const LaneAccess access = {size, host, address, no_offsets, 1, {}};
    if (may_meet_stale_lines(wave)) follow_lines(wave, Cache::scalar, access);
    // Most scalar loads fetch the arguments or the packet, which no kernel writes.
    constexpr uint64_t usual_arguments = 512;
    const Launch& launch = *wave.launch;
    if (wave.ordering != nullptr && address - launch.kernarg_address >= usual_arguments &&
        address - launch.packet_address >= line_size) {
        check_for_races(wave, access);
    }
}

}  // namespace gpu
