// The process's GPU, which is created when its device file is first opened.
#pragma once

#include <sys/types.h>

#include "driver/allocations.h"
#include "driver/events.h"
#include "driver/memory.h"
#include "driver/queues.h"
#include "driver/signals.h"

namespace gpu {

struct Device {
    Device();

    // One file in memory stands for both /dev/kfd and the render node, so mmap needs no help.
    int file;
    dev_t file_system = 0;
    ino_t inode = 0;

    Memory memory;
    Allocations allocations;
    Events events;
    Signals signals;
    Queues queues;
};

// It is never destroyed, because its threads run until the process ends.
Device& device();

// A new descriptor of the device file, or -1 and errno.
int open_device(bool close_on_exec);
bool is_device_file(int descriptor);

}  // namespace gpu
