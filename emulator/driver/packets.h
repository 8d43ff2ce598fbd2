// What each kind of AQL packet does.
#pragma once

#include <atomic>
#include <cstdint>

#include "driver/aql.h"

namespace gpu {

struct PacketOrigin {
    uint64_t packet_address;
    uint64_t queue_address;
    uint64_t index;
    const std::atomic<bool>* closing;  // Ends a barrier's wait when its queue is destroyed.
};

// Returns the address of the packet's completion signal, or 0.
uint64_t process_packet(const aql::Packet& packet, const PacketOrigin& origin);

}  // namespace gpu
