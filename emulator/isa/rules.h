// Where a card would silently go wrong, the software GPU stops and names a rule.
#pragma once

#include <compare>
#include <cstdint>
#include <string>

#include "isa/launch.h"

namespace gpu {

enum class Rule : uint8_t {
    stale_cache,
    lds_alignment,
    flat_lds_m0,
    host_atomic,
    wide_lds_alignment,
    vop3_literal,
    aperture_operand,
    register_file,
    register_count,
    scratch_size,
    executable_memory,
    lds_race,
    global_race,
    bounds,
};

// A release of ROCm. Zeros stand for an unknown one.
struct Release {
    unsigned major = 0;
    unsigned minor = 0;

    auto operator<=>(const Release&) const = default;
};

class Rules {
  public:
    // Those that hold for the launch's target and kernel, under the environment's settings.
    static Rules of(const Launch& launch);

    bool has(Rule rule) const { return (bits_ & bit_of(rule)) != 0; }
    // Whether a rule of races that holds leaves the kernel's loads out.
    bool spares_loads(Rule rule) const { return (spared_loads_ & bit_of(rule)) != 0; }

  private:
    static constexpr uint32_t bit_of(Rule rule) { return 1U << static_cast<unsigned>(rule); }

    uint32_t bits_ = 0;
    uint32_t spared_loads_ = 0;
};

// Returns the words that follow the kernel's name in a stop.
std::string rule_message(Rule rule, const std::string& what);

// Ends the run, with the kernel's name, the rule's name and then `what` happened.
[[noreturn]] void stop_for(Rule rule, const Launch& launch, const std::string& what);

}  // namespace gpu
