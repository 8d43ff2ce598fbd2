#include "driver/queue.h"

#include "driver/cards.h"
#include "driver/clock.h"
#include "driver/device.h"
#include "driver/packets.h"
#include "driver/threads.h"

namespace gpu {

Queue::Queue(const kfd::CreateQueue& request)
    : ring_address_(request.ring_address),
      write_index_(host_object<uint64_t>(request.write_pointer_address, "a queue's write index")),
      read_pointer_(
          host_object<aql::ReadPointer>(request.read_pointer_address, "a queue's read index")),
      read_pointer_address_(request.read_pointer_address) {
    // On gfx8 the runtime gives twice the ring's size.
    const uint64_t count =
        request.ring_size / sizeof(aql::Packet) / (is_gfx8(card().target) ? 2 : 1);
    if (count == 0) stop(Verdict::failed, "a queue has room for no packet");
    ring_ = {host_object<aql::Packet>(ring_address_, "a queue's ring", count), count};
    thread_ = start_thread("gpu-queue", [this] {
        while (wait_for_packet()) take_packet();
    });
}

Queue::~Queue() {
    {
        const std::scoped_lock lock(mutex_);
        closing_ = true;
    }
    woken_.notify_one();
    device().signals.announce_change();
    thread_.join();
}

bool Queue::wake_if_ready() {
    {
        const std::scoped_lock lock(mutex_);
        if (!asleep_ || !is_ready()) return false;
        asleep_ = false;
    }
    woken_.notify_one();
    return true;
}

void Queue::suspend(bool suspended) {
    const std::scoped_lock lock(mutex_);
    suspended_ = suspended;
}

// A producer first moves the write index, and writes the packet's header last.
bool Queue::is_ready() const {
    const uint64_t index = read_pointer_->index;
    if (suspended_ || index >= std::atomic_ref(*write_index_).load()) return false;
    const uint32_t header = std::atomic_ref(ring_[index % ring_.size()][0]).load();
    return static_cast<aql::PacketType>(header & 0xff) != aql::PacketType::invalid;
}

bool Queue::wait_for_packet() {
    std::unique_lock lock(mutex_);
    while (!closing_ && !is_ready()) {
        asleep_ = true;
        woken_.wait(lock);
    }
    asleep_ = false;
    return !closing_;
}

void Queue::take_packet() {
    const uint64_t index = read_pointer_->index;
    const uint64_t slot = index % ring_.size();
    const uint64_t start_time = as_gpu_ticks(system_ticks());
    // Older runtimes fill this in only after they have created the queue.
    const uint64_t queue_address = read_pointer_address_ - read_pointer_->offset_in_queue;
    const PacketOrigin origin{.packet_address = ring_address_ + (slot * sizeof(aql::Packet)),
                              .queue_address = queue_address,
                              .index = index,
                              .closing = &closing_};
    const uint64_t signal = process_packet(ring_[slot], origin);

    // Kernels read their packet, so its slot is handed back only now.
    std::atomic_ref(ring_[slot][0]).store(static_cast<uint32_t>(aql::PacketType::invalid));
    std::atomic_ref(read_pointer_->index).store(index + 1);
    if (signal != 0) {
        device().signals.complete(*host_object<aql::Signal>(signal, "a completion signal"),
                                  start_time);
    }
}

}  // namespace gpu
