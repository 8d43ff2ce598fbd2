#include "isa/log_file.h"

#include <fcntl.h>
#include <unistd.h>

#include <cerrno>
#include <cstring>

#include "isa/machine.h"

namespace gpu {

// One write keeps the line whole.
void append_line(const std::string& path, const std::string& what, const std::string& line) {
    const std::string text = line + '\n';
    const int file = open(path.c_str(), O_WRONLY | O_CREAT | O_APPEND | O_CLOEXEC, 0666);
    if (file >= 0) errno = ENOSPC;  // A short write sets none.
    if (file < 0 || write(file, text.data(), text.size()) != static_cast<ssize_t>(text.size())) {
        stop(Verdict::inconclusive, "the software GPU cannot write its " + what + " to " + path +
                                        ": " + std::strerror(errno));
    }
    close(file);
}

}  // namespace gpu
