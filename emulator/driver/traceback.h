// Saves what the program would lose when the software GPU ends it.
#pragma once

namespace gpu {

// Flushes the program's standard output, and prints where its Python threads are, if it has any.
// From then on the program cannot exit by itself.
void flush_and_print_traceback();

}  // namespace gpu
