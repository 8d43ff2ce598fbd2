#include "driver/device.h"

#include <fcntl.h>
#include <pthread.h>
#include <sys/stat.h>
#include <unistd.h>

#include <atomic>
#include <memory>
#include <mutex>

#include "driver/cards.h"
#include "driver/forks.h"
#include "driver/stop.h"

namespace gpu {
namespace {

std::atomic<Device*> current = nullptr;

int create_device_file() {
    // The oldest C library that this is compiled against knows neither name.
    constexpr long memfd_create_call = 319;
    constexpr unsigned close_on_exec = 1;
    const auto file = static_cast<int>(syscall(memfd_create_call, "rocmbuild-gpu", close_on_exec));
    if (file < 0 || ftruncate(file, device_file_size) != 0) stop_for_host("create its memory");
    return file;
}

void leave_parents_device() {
    if (const Device* parents = current.exchange(nullptr)) note_inherited_gpu(parents->memory);
}

}  // namespace

Device::Device() : file(create_device_file()), memory(file) {
    struct stat status{};
    fstat(file, &status);
    file_system = status.st_dev;
    inode = status.st_ino;
}

Device& device() {
    if (Device* existing = current.load()) return *existing;
    card();
    static std::once_flag registered;
    std::call_once(registered, [] { pthread_atfork(nullptr, nullptr, leave_parents_device); });

    auto created = std::make_unique<Device>();
    Device* winner = nullptr;
    if (current.compare_exchange_strong(winner, created.get())) return *created.release();
    close(created->file);
    return *winner;
}

int open_device(bool close_on_exec) {
    note_own_gpu();
    return fcntl(device().file, close_on_exec ? F_DUPFD_CLOEXEC : F_DUPFD, 0);
}

bool is_device_file(int descriptor) {
    const Device* existing = current.load();
    struct stat status{};
    return existing != nullptr && fstat(descriptor, &status) == 0 &&
           status.st_dev == existing->file_system && status.st_ino == existing->inode;
}

}  // namespace gpu
