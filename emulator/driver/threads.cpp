#include "driver/threads.h"

#include <pthread.h>

#include <csignal>
#include <exception>
#include <string>
#include <utility>

#include "isa/machine.h"

namespace gpu {

std::thread start_thread(const char* name, std::function<void()> work) {
    return std::thread([name, work = std::move(work)] {
        sigset_t all;
        sigfillset(&all);
        pthread_sigmask(SIG_SETMASK, &all, nullptr);
        pthread_setname_np(pthread_self(), name);
        try {
            work();
        } catch (const std::exception& error) {
            stop(Verdict::inconclusive,
                 std::string("the software GPU had an internal error: ") + error.what());
        }
    });
}

}  // namespace gpu
