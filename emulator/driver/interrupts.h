// Lets Ctrl-C end a program that waits for a kernel. Python, for one, only notes the signal, and
// acts on it when the wait has ended, which here may take hours.
#pragma once

#include <csignal>

#include "driver/clock.h"

namespace gpu {

// It lasts for one wait. The program's own handler still gets each signal, and the first ends
// nothing, since a program may save its work on it.
class InterruptWatch {
  public:
    InterruptWatch() = default;
    InterruptWatch(const InterruptWatch&) = delete;
    InterruptWatch& operator=(const InterruptWatch&) = delete;
    ~InterruptWatch();

    // Ends the process if Ctrl-C has come twice. The waiting thread calls it now and then.
    void poll();

  private:
    void start();

    Clock::time_point created_ = Clock::now();
    bool started_ = false;
    bool watching_ = false;
    bool explained_ = false;
};

}  // namespace gpu
