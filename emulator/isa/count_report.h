// Writes each launch's counts as a line of JSON, which rocmbuild/emulator/_counts.py reads.
#pragma once

#include <cstdint>
#include <string>

#include "isa/job.h"

namespace gpu {

// Returns how many of a kernel's work-groups are to run.
uint64_t workgroups_to_run(const std::string& kernel, uint64_t workgroups);

void report_counts(const Job& job, const std::string& kernel);

}  // namespace gpu

// A program may call these once its earlier launches have ended. The first labels the counts of
// later launches, and the second takes the place of ROCMBUILD_EMULATE_SAMPLE.
extern "C" [[gnu::visibility("default")]] void rocmbuild_gpu_label(const char* label);
extern "C" [[gnu::visibility("default")]] void rocmbuild_gpu_sample(uint32_t workgroups);
