// All of a process's queues. Ringing a doorbell is a plain store, which wakes nobody. So the queues
// are looked at whenever the program calls in, and by a thread that polls less and less often.
#pragma once

#include <condition_variable>
#include <cstdint>
#include <map>
#include <memory>
#include <mutex>
#include <string>
#include <vector>

#include "driver/kfd.h"
#include "driver/queue.h"
#include "driver/signals.h"

namespace gpu {

// The methods that answer an ioctl return 0 or an errno.
class Queues {
  public:
    int create(kfd::CreateQueue& request);
    int update(const kfd::UpdateQueue& request);
    int destroy(const kfd::Id& request);

    // Whether the memory at this address may be unmapped.
    bool lets_go_of(uint64_t address);

    // Whether any queue had a packet that it had not noticed.
    bool wake_ready();

    // Polls often for a while, because the runtime may be about to submit packets of its own.
    void expect_packets();

  private:
    struct Refusal {
        uint64_t save_area_address;
        std::string reason;
    };

    bool admit(const kfd::CreateQueue& request);
    [[noreturn]] void poll();

    std::mutex queues_mutex_;
    std::map<uint32_t, std::unique_ptr<Queue>> queues_;
    std::map<uint32_t, std::vector<uint64_t>> held_by_queue_;
    std::map<uint64_t, Refusal> refusals_by_ring_;

    std::once_flag polling_started_;
    std::mutex polling_mutex_;
    std::condition_variable expected_;
    Clock::time_point last_activity_;
};

}  // namespace gpu
