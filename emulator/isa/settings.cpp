#include "isa/settings.h"

#include <sched.h>

#include <algorithm>
#include <charconv>
#include <cstdlib>
#include <string>

#include "isa/machine.h"

namespace gpu {
namespace {

std::string text_setting(const char* name) {
    const char* setting = std::getenv(name);
    return setting == nullptr ? "" : setting;
}

// A recipe's name for a release may be anything, so one that has no numbers is merely unknown.
Release parse_release(const std::string& text) {
    Release release;
    const char* end = text.data() + text.size();
    const char* dot = std::from_chars(text.data(), end, release.major).ptr;
    if (dot == text.data() || dot == end || *dot != '.') return {};
    return std::from_chars(dot + 1, end, release.minor).ec == std::errc{} ? release : Release{};
}

unsigned processor_count() {
    cpu_set_t allowed;
    return sched_getaffinity(0, sizeof allowed, &allowed) == 0 ? CPU_COUNT(&allowed) : 1;
}

}  // namespace

uint64_t number_setting(const char* name, uint64_t otherwise, uint64_t least, uint64_t most) {
    const std::string text = text_setting(name);
    if (text.empty()) return otherwise;
    uint64_t number = 0;
    const char* end = text.data() + text.size();
    const auto [reached, error] = std::from_chars(text.data(), end, number);
    if (reached != end || error != std::errc{} || number < least || number > most) {
        stop(Verdict::inconclusive,
             std::string(name) + " is '" + text + "', and must be a whole number from " +
                 std::to_string(least) +
                 (most == UINT64_MAX ? " on" : " to " + std::to_string(most)));
    }
    return number;
}

unsigned thread_count() {
    static const unsigned count =
        std::min<uint64_t>(number_setting("ROCMBUILD_EMULATE_THREADS", processor_count(), 1), 256);
    return count;
}

uint64_t step_limit() {
    static const uint64_t limit = number_setting("ROCMBUILD_EMULATE_STEPS", 1'000'000'000, 1);
    return limit;
}

bool checks_races() {
    static const bool checks = number_setting("ROCMBUILD_EMULATE_RACES", 0, 0, 1) == 1;
    return checks;
}

bool checks_bounds() {
    static const bool checks = number_setting("ROCMBUILD_EMULATE_BOUNDS", 0, 0, 1) == 1;
    return checks;
}

const std::string& counts_path() {
    // Never destroyed: kernels may still run while the process exits.
    static const auto* const path = new std::string(text_setting("ROCMBUILD_EMULATE_COUNTS"));
    return *path;
}

const std::string& launches_path() {
    static const auto* const path = new std::string(text_setting("ROCMBUILD_EMULATE_LAUNCHES"));
    return *path;
}

uint64_t order_seed() {
    static const uint64_t seed = number_setting("ROCMBUILD_EMULATE_SEED", 0, 0);
    return seed;
}

Release rocm_release() {
    static const Release release = parse_release(text_setting("ROCMBUILD_EMULATE_ROCM"));
    return release;
}

}  // namespace gpu
