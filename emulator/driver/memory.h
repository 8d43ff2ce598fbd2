// The memory that the runtime allocates, and the GPU's view of it.
#pragma once

#include <cstddef>
#include <cstdint>
#include <map>
#include <mutex>
#include <shared_mutex>
#include <span>
#include <unordered_map>
#include <vector>

#include "driver/kfd.h"
#include "isa/machine.h"

namespace gpu {

constexpr uint64_t page_size = 4096;

constexpr uint64_t in_whole_pages(uint64_t size) {
    return (size + page_size - 1) / page_size * page_size;
}

// The device file is sparse. It holds the doorbells, what fresh VRAM shows, and then host-visible
// memory.
constexpr uint64_t device_file_size = uint64_t{1} << 60;
// As in Linux, its low 32 bits are 0: an old libhsakmt takes those for its first doorbell's place.
constexpr uint64_t doorbells_offset = uint64_t{1} << 32;
constexpr uint64_t poison_offset = 2 * doorbells_offset;
constexpr uint64_t poison_size = 2 << 20;

// The methods that answer an ioctl return 0 or an errno.
class Memory {
  public:
    explicit Memory(int device_file) : device_file_(device_file) {}

    int allocate(kfd::AllocateMemory& request);
    int release(const kfd::FreeMemory& request);
    int map(kfd::MapMemory& request);
    int unmap(kfd::MapMemory& request);
    int available(kfd::AvailableMemory& request);

    Mapping find(uint64_t address);
    // For a forked child's copy. It takes no lock, since the thread that held one may be gone.
    bool was_mapped_at_fork(uint64_t address) const;
    uint64_t address_of(uint64_t handle);
    std::span<std::byte> bytes_of(uint64_t handle);

    // A launch remembers mappings, so memory that is freed while one runs is given back later.
    void begin_launch();
    void end_launch();

  private:
    enum class Backing : uint8_t { program, private_copy, device_file };

    struct Buffer {
        Mapping mapping;
        Backing backing = Backing::program;
        uint64_t vram_used = 0;
        bool is_mapped = false;
    };

    void* map_private_vram(uint64_t size);
    void remove_mapping(const Buffer& buffer);
    void unmap_freed();

    int device_file_;
    std::shared_mutex mutex_;
    std::unordered_map<uint64_t, Buffer> buffers_;
    std::map<uint64_t, Mapping> mappings_by_end_;
    std::vector<Buffer> freed_;
    uint64_t next_handle_ = 1;
    uint64_t next_offset_ = poison_offset + poison_size;
    bool has_poison_ = false;
    uint64_t vram_used_ = 0;
    int launches_ = 0;
};

// Where the host finds `size` bytes at the GPU's address. If they are not mapped, the program has
// failed, and `what` names them.
std::byte* host_bytes(uint64_t address, uint64_t size, const char* what);

template <typename T>
T* host_object(uint64_t address, const char* what, uint64_t count = 1) {
    return reinterpret_cast<T*>(host_bytes(address, count * sizeof(T), what));
}

}  // namespace gpu
