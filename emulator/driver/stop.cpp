#include "driver/stop.h"

#include <fcntl.h>
#include <unistd.h>

#include <algorithm>
#include <array>
#include <cerrno>
#include <charconv>
#include <csignal>
#include <cstdlib>
#include <cstring>
#include <mutex>
#include <tuple>

#include "driver/traceback.h"

namespace gpu {
namespace {

// Only the first thread that stops goes on.
void begin_stop() {
    static std::mutex stopping;
    stopping.lock();
}

void write_line(int file, const std::string& text) {
    std::string line = "rocmbuild-gpu: " + text;
    std::ranges::replace(line, '\n', ' ');
    line += '\n';
    std::ignore = write(file, line.data(), line.size());
}

}  // namespace

void stop(Verdict verdict, const std::string& message) {
    begin_stop();
    const bool failed = verdict == Verdict::failed;
    const std::string text = (failed ? "failed: " : "inconclusive: ") + message;
    if (const char* path = std::getenv("ROCMBUILD_EMULATE_REPORT")) {
        const int report = open(path, O_WRONLY | O_CREAT | O_APPEND | O_CLOEXEC, 0666);
        if (report >= 0) write_line(report, text);
    }
    flush_and_print_traceback();
    print_note(text);
    _exit(failed ? 1 : 3);
}

void stop_for_interrupt() {
    begin_stop();
    flush_and_print_traceback();
    print_note("interrupted");
    _exit(128 + SIGINT);
}

void print_note(const std::string& text) { write_line(STDERR_FILENO, text); }

void stop_for_host(const std::string& action) {
    const std::string reason = std::strerror(errno);
    stop(Verdict::inconclusive, "the software GPU cannot " + action + ": " + reason);
}

std::string as_hex(uint64_t number) {
    std::array<char, 16> digits{};
    return "0x" +
           std::string(digits.data(), std::to_chars(digits.begin(), digits.end(), number, 16).ptr);
}

}  // namespace gpu
