#include "isa/wave.h"

#include <pmmintrin.h>

#include "isa/machine.h"

namespace gpu {
namespace {

uint32_t host_control(Mode mode, bool wide) {
    constexpr std::array<uint32_t, 4> rounding = {_MM_ROUND_NEAREST, _MM_ROUND_UP, _MM_ROUND_DOWN,
                                                  _MM_ROUND_TOWARD_ZERO};
    return _MM_MASK_MASK | rounding[mode.rounding(wide)] |
           (mode.keeps_denormal_inputs(wide) ? 0 : _MM_DENORMALS_ZERO_ON) |
           (mode.keeps_denormal_results(wide) ? 0 : _MM_FLUSH_ZERO_ON);
}

}  // namespace

void Wave::set_mode(uint32_t bits) {
    mode = {bits};
    const uint32_t single = host_control(mode, false);
    mxcsr_for = {single, host_control(mode, true),
                 single | _MM_DENORMALS_ZERO_ON | _MM_FLUSH_ZERO_ON};
}

void Wave::fail(const std::string& what, unsigned lane) const {
    throw Fault{Verdict::failed, what, lane};
}

void Wave::unsupported(const std::string& what) const {
    throw Fault{Verdict::inconclusive, what + ", which the software GPU does not know"};
}

void Wave::broke(Rule rule, const std::string& what, unsigned lane) const {
    fail(rule_message(rule, what), lane);
}

}  // namespace gpu
