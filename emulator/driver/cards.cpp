#include "driver/cards.h"

#include <array>
#include <cstdlib>
#include <numeric>
#include <string>

#include "driver/exported.h"
#include "isa/machine.h"
#include "isa/settings.h"

namespace gpu {
namespace {

// An RX 580, an RX Vega 64, an MI50, an RX 5700 XT and an RX 6900 XT.
constexpr std::array<Card, 5> cards{{
    {Target::gfx803, "gfx803", 80003, 0x67df, 130, 40, 0x22011003, 64, 4, 10, 36, 4},
    {Target::gfx900, "gfx900", 90000, 0x687f, 141, 47, 0x2a114042, 64, 4, 10, 64, 4},
    {Target::gfx906, "gfx906", 90006, 0x66a1, 141, 47, 0x08104042, 64, 4, 10, 60, 4},
    {Target::gfx1010, "gfx1010", 100100, 0x731f, 143, 47, 0x00100044, 32, 2, 20, 40, 2},
    {Target::gfx1030, "gfx1030", 100300, 0x73bf, 143, 47, 0x00000444, 32, 2, 16, 80, 4},
}};

const Card& named_card() {
    const char* setting = std::getenv("ROCMBUILD_EMULATE");
    const std::string name = setting != nullptr ? setting : "";
    std::string names;
    for (const Card& known : cards) {
        if (name == known.name) return known;
        names += std::string(names.empty() ? "" : ", ") + known.name;
    }
    stop(Verdict::inconclusive,
         "ROCMBUILD_EMULATE is '" + name + "', and the software GPU emulates " + names);
}

}  // namespace

const Card& card() {
    static const Card& chosen = named_card();
    return chosen;
}

unsigned compute_units() {
    // On gfx10 the runtime counts them in pairs.
    static const unsigned count =
        number_setting("ROCMBUILD_EMULATE_COMPUTE_UNITS", card().compute_units, 2, 128);
    return count;
}

unsigned shader_engines() { return std::gcd(compute_units(), card().shader_engines); }

}  // namespace gpu

// A process that finds this symbol runs on the software GPU.
EXPORTED const char* rocmbuild_gpu_target() { return gpu::card().name; }
