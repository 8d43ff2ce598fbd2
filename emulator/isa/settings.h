// What the environment can set.
#pragma once

#include <cstdint>
#include <string>

#include "isa/rules.h"

namespace gpu {

// The variable's value, or `otherwise` if it is empty. A bad one ends the run.
uint64_t number_setting(const char* name, uint64_t otherwise, uint64_t least,
                        uint64_t most = UINT64_MAX);

// ROCMBUILD_EMULATE_THREADS, or as many as the process has processors.
unsigned thread_count();

// ROCMBUILD_EMULATE_STEPS: the instructions after which a work-group counts as endless.
uint64_t step_limit();

// ROCMBUILD_EMULATE_RACES.
bool checks_races();

// ROCMBUILD_EMULATE_BOUNDS.
bool checks_bounds();

// ROCMBUILD_EMULATE_COUNTS: the file that takes each launch's counts. Without one, none are made.
const std::string& counts_path();
inline bool is_counting() { return !counts_path().empty(); }

// ROCMBUILD_EMULATE_LAUNCHES: the file that takes each launch's `kernel_identity`, if any.
const std::string& launches_path();

// ROCMBUILD_EMULATE_SEED, from which the order of the waves is drawn.
uint64_t order_seed();

// ROCMBUILD_EMULATE_ROCM: the release that the program runs on.
Release rocm_release();

}  // namespace gpu
