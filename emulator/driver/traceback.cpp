#include "driver/traceback.h"

#include <dlfcn.h>
#include <sys/prctl.h>
#include <sys/syscall.h>
#include <unistd.h>

#include <array>
#include <atomic>
#include <chrono>
#include <csignal>
#include <cstdio>
#include <sstream>
#include <string>
#include <thread>
#include <tuple>
#include <utility>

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

// Returns what Python prints of a fatal error, in a copy of this process.
std::string report_of_fatal_error(void (*fatal_error)(const char*)) {
    std::array<int, 2> ends{};
    if (pipe(ends.data()) != 0) return "";
    // Not fork(), whose handlers would wait for locks.
    if (syscall(SYS_fork) == 0) {
        sigset_t none;
        sigemptyset(&none);
        pthread_sigmask(SIG_SETMASK, &none, nullptr);
        std::signal(SIGABRT, SIG_DFL);
        std::signal(SIGALRM, SIG_DFL);
        alarm(2);
        prctl(PR_SET_DUMPABLE, 0);
        dup2(ends[1], STDERR_FILENO);
        fatal_error("");
    }
    close(ends[1]);
    std::string report;
    std::array<char, 4096> block{};
    for (ssize_t size = 0; (size = read(ends[0], block.data(), block.size())) > 0;) {
        report.append(block.data(), size);
    }
    return report;
}

// Only its report of a fatal error lists Python's frames without the interpreter's lock.
void print_traceback_without_lock() {
    auto* fatal_error = python_function<void(const char*)>("Py_FatalError");
    if (fatal_error == nullptr) return;
    std::istringstream report(report_of_fatal_error(fatal_error));
    std::string text, heading;
    for (std::string line; std::getline(report, line);) {
        if (line.find("(most recent call first)") != std::string::npos) {
            heading = "Python's traceback (most recent call first):\n";
        } else if (line.rfind("  File ", 0) == 0) {
            text += std::exchange(heading, "") + line + "\n";
        }
    }
    std::ignore = write(STDERR_FILENO, text.data(), text.size());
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
    if (!has_printed) print_traceback_without_lock();
}

}  // namespace gpu
