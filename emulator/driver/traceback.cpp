#include "driver/traceback.h"

#include <dlfcn.h>
#include <unistd.h>

#include <atomic>
#include <chrono>
#include <cstdio>
#include <thread>

#include "driver/clock.h"
#include "driver/threads.h"

namespace gpu {
namespace {

constexpr const char* python_script = R"(exec('''
import sys, threading, traceback
for stream in sys.stdout, sys.stderr:
    try:
        stream.flush()
    except Exception:
        pass
frames = sys._current_frames()
del frames[threading.get_ident()]
main = threading.main_thread().ident
for thread in sorted(frames, key=lambda thread: thread == main):
    name = "" if thread == main else " of another thread"
    stack = "".join(traceback.format_stack(frames[thread]))
    sys.__stderr__.write("Python's traceback%s (most recent call last):\\n%s" % (name, stack))
sys.__stderr__.flush()
''', {}))";

std::atomic<pid_t> stopping_process = 0;
std::atomic<bool> has_printed = false;

template <typename Function>
Function* python_function(const char* name) {
    return reinterpret_cast<Function*>(dlsym(RTLD_DEFAULT, name));
}

void print_python_traceback() {
    auto* is_initialized = python_function<int()>("Py_IsInitialized");
    auto* take_lock = python_function<int()>("PyGILState_Ensure");
    auto* run = python_function<int(const char*, void*)>("PyRun_SimpleStringFlags");
    if (is_initialized == nullptr || take_lock == nullptr || run == nullptr) return;
    if (is_initialized() == 0) return;
    // It keeps the interpreter's lock, so that the program gets no further.
    take_lock();
    run(python_script, nullptr);
}

// A program that does not wait for its kernel must not end with its own status meanwhile.
[[gnu::destructor]] void wait_for_stop() {
    while (stopping_process == getpid()) pause();
}

}  // namespace

void flush_and_print_traceback() {
    stopping_process = getpid();
    // Both need locks that a thread which waits for the GPU may hold, so they get a deadline.
    start_thread("gpu-traceback", [] {
        std::fflush(stdout);
        print_python_traceback();
        has_printed = true;
    }).detach();
    const Clock::time_point deadline = Clock::now() + std::chrono::seconds(2);
    while (!has_printed && Clock::now() < deadline) {
        std::this_thread::sleep_for(std::chrono::milliseconds(1));
    }
}

}  // namespace gpu
