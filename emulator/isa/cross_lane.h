// Steps that move values between lanes, or between registers chosen at run time.
#pragma once

#include <cstdint>

#include "isa/step.h"

namespace gpu {

// Takes from EXEC the lanes that must not be written, until `restore_exec`.
void permute_dpp(Wave& wave, const Step& step);
void restore_exec(Wave& wave, const Step& step);
void permute_dpp8(Wave& wave, const Step& step);

bool is_known_dpp(Target target, uint32_t control);

// Each adds to a register's number some bits of M0.
void read_relative(Wave& wave, const Step& step);
void write_relative(Wave& wave, const Step& step);

}  // namespace gpu
