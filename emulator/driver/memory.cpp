#include "driver/memory.h"

#include <sys/mman.h>

#include <algorithm>
#include <cerrno>

#include "driver/cards.h"
#include "driver/device.h"
#include "driver/stop.h"

namespace gpu {
namespace {

constexpr int read_write = PROT_READ | PROT_WRITE;

uint64_t size_of(const Mapping& mapping) { return mapping.end - mapping.begin; }

void fill_with_poison(void* host, uint64_t size) {
    std::fill_n(static_cast<uint32_t*>(host), size / sizeof poison, poison);
}

}  // namespace

// Every part is a private view of the same poison, so a page costs memory only once it is written.
void* Memory::map_private_vram(uint64_t size) {
    if (!has_poison_) {
        void* shared =
            mmap(nullptr, poison_size, read_write, MAP_SHARED, device_file_, poison_offset);
        if (shared == MAP_FAILED) return MAP_FAILED;
        fill_with_poison(shared, poison_size);
        munmap(shared, poison_size);
        has_poison_ = true;
    }
    void* whole =
        mmap(nullptr, size, PROT_NONE, MAP_PRIVATE | MAP_ANONYMOUS | MAP_NORESERVE, -1, 0);
    for (uint64_t done = 0; whole != MAP_FAILED && done < size; done += poison_size) {
        if (mmap(static_cast<std::byte*>(whole) + done, std::min(poison_size, size - done),
                 read_write, MAP_PRIVATE | MAP_FIXED | MAP_NORESERVE, device_file_,
                 poison_offset) == MAP_FAILED) {
            munmap(whole, size);
            return MAP_FAILED;
        }
    }
    return whole;
}

int Memory::allocate(kfd::AllocateMemory& request) {
    const auto has = [&](uint32_t flag) { return (request.flags & flag) != 0; };
    // A queue's ring is asked for twice over, for the sake of hardware that reads past its end.
    const uint64_t wanted = has(kfd::memory_flag::aql_queue) ? request.size / 2 : request.size;
    const uint64_t size = in_whole_pages(wanted);
    if (size == 0) return EINVAL;

    const std::unique_lock lock(mutex_);
    Buffer buffer;
    buffer.vram_used = has(kfd::memory_flag::vram) ? size : 0;
    if (buffer.vram_used > vram_size - vram_used_) return ENOMEM;

    void* host = reinterpret_cast<void*>(request.mmap_offset);
    if (!has(kfd::memory_flag::userptr)) {
        if (has(kfd::memory_flag::vram) && !has(kfd::memory_flag::host_visible)) {
            buffer.backing = Backing::private_copy;
            host = map_private_vram(size);
        } else {
            buffer.backing = Backing::device_file;
            host = mmap(nullptr, size, read_write, MAP_SHARED, device_file_,
                        static_cast<off_t>(next_offset_));
        }
        if (host == MAP_FAILED) return ENOMEM;
        if (buffer.backing == Backing::device_file && has(kfd::memory_flag::vram)) {
            fill_with_poison(host, size);
        }
        madvise(host, size, MADV_DONTFORK);
        request.mmap_offset = next_offset_;
        next_offset_ += size;
    }
    buffer.mapping = {
        .begin = request.address,
        .end = request.address + size,
        .host = static_cast<std::byte*>(host),
        .writable = has(kfd::memory_flag::writable),
        .executable = has(kfd::memory_flag::executable),
        .coherent_host = has(kfd::memory_flag::coherent) && !has(kfd::memory_flag::vram)};
    vram_used_ += buffer.vram_used;
    request.handle = (uint64_t{gpu_id} << 32) + next_handle_++;
    buffers_.emplace(request.handle, buffer);
    return 0;
}

int Memory::release(const kfd::FreeMemory& request) {
    const std::unique_lock lock(mutex_);
    const auto found = buffers_.find(request.handle);
    if (found == buffers_.end()) return EINVAL;
    if (found->second.is_mapped) return EBUSY;
    vram_used_ -= found->second.vram_used;
    freed_.push_back(found->second);
    buffers_.erase(found);
    unmap_freed();
    return 0;
}

int Memory::map(kfd::MapMemory& request) {
    const std::unique_lock lock(mutex_);
    const auto found = buffers_.find(request.handle);
    if (found == buffers_.end()) return EINVAL;
    const Mapping& mapping = found->second.mapping;
    mappings_by_end_[mapping.end] = mapping;
    found->second.is_mapped = true;
    request.success_count = request.device_count;
    return 0;
}

int Memory::unmap(kfd::MapMemory& request) {
    const std::unique_lock lock(mutex_);
    const auto found = buffers_.find(request.handle);
    if (found == buffers_.end()) return EINVAL;
    remove_mapping(found->second);
    found->second.is_mapped = false;
    request.success_count = request.device_count;
    return 0;
}

int Memory::available(kfd::AvailableMemory& request) {
    const std::shared_lock lock(mutex_);
    request.bytes = vram_size - vram_used_;
    return 0;
}

Mapping Memory::find(uint64_t address) {
    const std::shared_lock lock(mutex_);
    const auto found = mappings_by_end_.upper_bound(address);
    if (found == mappings_by_end_.end() || address < found->second.begin) return {};
    return found->second;
}

bool Memory::was_mapped_at_fork(uint64_t address) const {
    const auto found = mappings_by_end_.upper_bound(address);
    return found != mappings_by_end_.end() && address >= found->second.begin;
}

uint64_t Memory::address_of(uint64_t handle) {
    const std::shared_lock lock(mutex_);
    const auto found = buffers_.find(handle);
    return found == buffers_.end() ? 0 : found->second.mapping.begin;
}

std::span<std::byte> Memory::bytes_of(uint64_t handle) {
    const std::shared_lock lock(mutex_);
    const auto found = buffers_.find(handle);
    if (found == buffers_.end()) return {};
    return {found->second.mapping.host, size_of(found->second.mapping)};
}

void Memory::begin_launch() {
    const std::unique_lock lock(mutex_);
    ++launches_;
}

void Memory::end_launch() {
    const std::unique_lock lock(mutex_);
    --launches_;
    unmap_freed();
}

void Memory::remove_mapping(const Buffer& buffer) {
    const auto found = mappings_by_end_.find(buffer.mapping.end);
    if (found != mappings_by_end_.end() && found->second.host == buffer.mapping.host) {
        mappings_by_end_.erase(found);
    }
}

void Memory::unmap_freed() {
    if (launches_ > 0) return;
    for (const Buffer& buffer : freed_) {
        const Mapping& mapping = buffer.mapping;
        if (buffer.backing == Backing::device_file) {
            madvise(mapping.host, size_of(mapping), MADV_REMOVE);
        }
        if (buffer.backing != Backing::program) munmap(mapping.host, size_of(mapping));
    }
    freed_.clear();
}

Mapping find_mapping(uint64_t address) { return device().memory.find(address); }

std::byte* host_bytes(uint64_t address, uint64_t size, const char* what) {
    const Mapping mapping = find_mapping(address);
    if (mapping.host == nullptr || size > mapping.end - address) {
        stop(Verdict::failed, std::string(what) + " at " + as_hex(address) + " is not mapped");
    }
    return mapping.host + (address - mapping.begin);
}

}  // namespace gpu
