#include "driver/interrupts.h"

#include <sys/syscall.h>
#include <unistd.h>

#include <atomic>

#include "driver/stop.h"

namespace gpu {
namespace {

// Most waits are shorter, and cost no system call.
constexpr auto long_wait = std::chrono::milliseconds(100);

struct sigaction programs_action;
std::atomic<int> interrupts = 0;

void count_interrupt(int number, siginfo_t* info, void* context) {
    ++interrupts;
    if ((programs_action.sa_flags & SA_SIGINFO) != 0) {
        programs_action.sa_sigaction(number, info, context);
    } else {
        programs_action.sa_handler(number);
    }
}

}  // namespace

void InterruptWatch::start() {
    started_ = true;
    if (syscall(SYS_gettid) != getpid()) return;  // Python handles signals in its main thread.
    sigaction(SIGINT, nullptr, &programs_action);
    if (programs_action.sa_handler == SIG_DFL || programs_action.sa_handler == SIG_IGN ||
        (programs_action.sa_flags & SA_RESETHAND) != 0) {
        return;
    }
    struct sigaction counting = programs_action;
    counting.sa_flags |= SA_SIGINFO;
    counting.sa_sigaction = count_interrupt;
    interrupts = 0;
    watching_ = sigaction(SIGINT, &counting, nullptr) == 0;
}

InterruptWatch::~InterruptWatch() {
    struct sigaction current{};
    if (watching_ && sigaction(SIGINT, nullptr, &current) == 0 &&
        current.sa_sigaction == count_interrupt) {
        sigaction(SIGINT, &programs_action, nullptr);
    }
}

void InterruptWatch::poll() {
    if (!started_ && Clock::now() - created_ >= long_wait) start();
    if (!watching_ || interrupts == 0) return;
    if (interrupts > 1) stop_for_interrupt();
    if (!explained_) {
        print_note("the program is waiting for a kernel; press Ctrl-C again to end it at once");
    }
    explained_ = true;
}

}  // namespace gpu
