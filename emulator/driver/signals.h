// Sleeps until a signal changes. A signal is a number in memory that anyone may write to, so a
// sleeper is woken when a change is announced, and otherwise polls less and less often.
#pragma once

#include <atomic>
#include <chrono>
#include <condition_variable>
#include <cstdint>
#include <functional>
#include <mutex>

#include "driver/aql.h"

namespace gpu {

using Clock = std::chrono::steady_clock;

// How long to sleep before the next look, when nothing has happened since `start`.
Clock::duration polling_interval(Clock::time_point start);

inline int64_t value_of(aql::Signal& signal) { return std::atomic_ref(signal.value).load(); }

class Signals {
  public:
    void wait_until(const std::function<bool()>& condition,
                    Clock::time_point deadline = Clock::time_point::max());
    void announce_change();

    // What the GPU does to a packet's completion signal. The time is in the GPU's ticks.
    void complete(aql::Signal& signal, uint64_t start_time);

  private:
    std::mutex mutex_;
    std::condition_variable changed_;
};

}  // namespace gpu
