// A forked child inherits its parent's runtime, but neither the GPU's memory nor its queues. As
// with the real driver, it cannot use that GPU, but may open its own.
#pragma once

#include "driver/memory.h"

namespace gpu {

// In the child, right after the fork.
void note_inherited_gpu(const Memory& parents_memory);
void note_own_gpu();

bool has_inherited_gpu();
// Ends a child that is about to use its parent's GPU.
void refuse_inherited_gpu();

}  // namespace gpu
