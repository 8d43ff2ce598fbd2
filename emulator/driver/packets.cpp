#include "driver/packets.h"

#include <algorithm>
#include <bit>
#include <span>
#include <string>
#include <vector>

#include "driver/cards.h"
#include "driver/device.h"
#include "driver/exported.h"
#include "driver/pm4.h"
#include "driver/stop.h"
#include "isa/launch.h"

namespace gpu {
namespace {

constexpr uint64_t largest_workgroup = 1024;
constexpr uint32_t lds_size = 64 * 1024;

std::atomic<uint64_t> dispatches = 0;

void check_limits(const aql::Dispatch& packet) {
    const auto [x, y, z] = packet.workgroup;
    const uint64_t items = uint64_t{x} * y * z;
    std::string excess;
    if (items == 0 || items > largest_workgroup) {
        excess = "work-groups of " + std::to_string(items) + " work-items";
    } else if (packet.group_segment_size > lds_size) {
        excess = std::to_string(packet.group_segment_size) + " bytes of LDS";
    } else {
        return;
    }
    stop(Verdict::failed, "the kernel " + kernel_name(packet.kernel_object) +
                              " was launched with " + excess + ", which no card allows");
}

uint64_t dispatch(const aql::Dispatch& packet, const PacketOrigin& origin) {
    check_limits(packet);
    device().memory.begin_launch();
    run({.target = card().target,
         .grid = packet.grid,
         .workgroup = {packet.workgroup[0], packet.workgroup[1], packet.workgroup[2]},
         .private_segment_size = packet.private_segment_size,
         .group_segment_size = packet.group_segment_size,
         .kernel_object = packet.kernel_object,
         .kernarg_address = packet.kernarg_address,
         .packet_address = origin.packet_address,
         .queue_address = origin.queue_address,
         .dispatch_id = origin.index});
    device().memory.end_launch();
    ++dispatches;
    return packet.completion_signal;
}

uint64_t barrier(const aql::Barrier& packet, bool needs_all, const PacketOrigin& origin) {
    std::vector<aql::Signal*> pending;
    for (const uint64_t address : packet.signals) {
        if (address != 0)
            pending.push_back(host_object<aql::Signal>(address, "a barrier's signal"));
    }
    // A signal counts once it has been seen at 0, even if it is then used again.
    device().signals.wait_until([&] {
        const size_t done =
            std::erase_if(pending, [](auto* signal) { return value_of(*signal) == 0; });
        return pending.empty() || (done > 0 && !needs_all) || *origin.closing;
    });
    return *origin.closing ? 0 : packet.completion_signal;
}

uint64_t barrier_value(const aql::BarrierValue& packet, const PacketOrigin& origin) {
    if (packet.signal != 0) {
        aql::Signal& signal = *host_object<aql::Signal>(packet.signal, "a barrier's signal");
        device().signals.wait_until([&] {
            return aql::holds(packet.condition, value_of(signal) & packet.mask, packet.value) ||
                   *origin.closing;
        });
    }
    return *origin.closing ? 0 : packet.completion_signal;
}

uint64_t vendor_packet(const aql::Packet& packet, const PacketOrigin& origin) {
    if (is_gfx8(card().target) && is_pm4_command(packet[0])) {
        run_pm4(packet);
        return 0;
    }
    const auto format = static_cast<uint8_t>(packet[0] >> 16);
    switch (static_cast<aql::VendorFormat>(format)) {
        case aql::VendorFormat::pm4_buffer:
            run_pm4(std::span(packet).subspan(1, 4));
            return std::bit_cast<aql::Barrier>(packet).completion_signal;
        case aql::VendorFormat::barrier_value:
            return barrier_value(std::bit_cast<aql::BarrierValue>(packet), origin);
    }
    stop(Verdict::inconclusive, "unknown vendor packet of format " + std::to_string(format));
}

}  // namespace

uint64_t process_packet(const aql::Packet& packet, const PacketOrigin& origin) {
    const auto type = static_cast<uint8_t>(packet[0]);
    switch (static_cast<aql::PacketType>(type)) {
        case aql::PacketType::dispatch:
            return dispatch(std::bit_cast<aql::Dispatch>(packet), origin);
        case aql::PacketType::barrier_and:
            return barrier(std::bit_cast<aql::Barrier>(packet), true, origin);
        case aql::PacketType::barrier_or:
            return barrier(std::bit_cast<aql::Barrier>(packet), false, origin);
        case aql::PacketType::vendor:
            return vendor_packet(packet, origin);
        default:
            stop(Verdict::inconclusive, "unknown AQL packet of type " + std::to_string(type));
    }
}

}  // namespace gpu

// How many kernels this process has run, the runtime's own among them.
EXPORTED uint64_t rocmbuild_gpu_dispatches() { return gpu::dispatches; }
