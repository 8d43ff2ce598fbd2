#include "driver/ioctls.h"

#include <linux/ioctl.h>

#include <algorithm>
#include <array>
#include <cerrno>
#include <map>
#include <string>

#include "driver/cards.h"
#include "driver/clock.h"
#include "driver/device.h"
#include "driver/kfd.h"
#include "driver/stop.h"

namespace gpu {
namespace {

constexpr uint32_t drm_ioctl_type = 'd';

[[noreturn]] void stop_at_unknown(uint32_t request) {
    const std::map<uint32_t, std::string> known_names{
        {0x06, "GET_PROCESS_APERTURES"},
        {0x1b, "GET_QUEUE_WAVE_STATE"},
        {0x1c, "GET_DMABUF_INFO"},
        {0x1d, "IMPORT_DMABUF"},
        {0x1e, "ALLOC_QUEUE_GWS"},
        {0x1f, "SMI_EVENTS"},
        {0x22, "CRIU_OP"},
        {0x24, "EXPORT_DMABUF"},
        {0x25, "RUNTIME_ENABLE"},
        {0x26, "DBG_TRAP"},
        {0x80, "IPC_IMPORT_HANDLE"},
        {0x81, "IPC_EXPORT_HANDLE"},
    };
    const bool is_kfd = _IOC_TYPE(request) == kfd::ioctl_type;
    std::string message = "unknown ioctl " + as_hex(_IOC_NR(request)) + " of " +
                          (is_kfd ? "/dev/kfd" : "the render node");
    if (const auto name = known_names.find(_IOC_NR(request)); is_kfd && name != known_names.end()) {
        message += " (AMDKFD_IOC_" + name->second + ")";
    }
    stop(Verdict::inconclusive, message);
}

// An ioctl's argument. Its type is that of the parameter that it is passed to.
class Argument {
  public:
    Argument(uint32_t request, void* address) : request_(request), address_(address) {}

    template <typename T>
    operator T&() const {  // NOLINT(google-explicit-constructor)
        if (_IOC_SIZE(request_) < sizeof(T)) stop_at_unknown(request_);
        return *static_cast<T*>(address_);
    }

  private:
    uint32_t request_;
    void* address_;
};

int report_version(kfd::Version& version) {
    // The first version whose events have an age, without which runtimes spin or miss a wake-up.
    version = {.major_version = 1, .minor_version = 14};
    return 0;
}

int read_clocks(kfd::ClockCounters& counters) {
    const uint64_t now = system_ticks();
    counters = {.gpu = as_gpu_ticks(now),
                .cpu = nanoseconds_of(CLOCK_MONOTONIC_RAW),
                .system = now,
                .system_frequency = system_ticks_per_second};
    return 0;
}

int report_apertures(kfd::GetApertures& request) {
    constexpr uint64_t last_offset = 0xffffffff;
    if (request.node_count > 0) {
        *request.nodes = {.lds_base = lds_aperture,
                          .lds_limit = lds_aperture + last_offset,
                          .scratch_base = scratch_aperture,
                          .scratch_limit = scratch_aperture + last_offset,
                          .gpuvm_base = uint64_t{16} << 20,
                          .gpuvm_limit = (uint64_t{1} << card().address_bits) - 1,
                          .gpu_id = gpu_id,
                          .padding = 0};
    }
    request.node_count = 1;
    return 0;
}

// On gfx8 the runtime lays images out by this table. It uses a linear and two tiled entries.
int report_tiles(kfd::TileConfig& config) {
    constexpr int array_mode_shift = 2;
    constexpr uint32_t not_for_display = 1 << 22;
    std::array<uint32_t, 32> tiles{};
    tiles[8] = 1 << array_mode_shift;
    tiles[13] = 2 << array_mode_shift | not_for_display;
    tiles[14] = 4 << array_mode_shift | not_for_display;
    config.tile_count = std::min<uint32_t>(config.tile_count, tiles.size());
    config.macro_tile_count = std::min(config.macro_tile_count, 16U);
    std::copy_n(tiles.begin(), config.tile_count, config.tiles);
    std::fill_n(config.macro_tiles, config.macro_tile_count, 0);
    config.address_config = card().address_config;
    config.banks = 2;
    config.ranks = 0;
    return 0;
}

int unmap_memory(Device& gpu, kfd::MapMemory& request) {
    if (!gpu.queues.lets_go_of(gpu.memory.address_of(request.handle))) return EBUSY;
    return gpu.memory.unmap(request);
}

int keep_xnack_off(kfd::XnackMode& mode) {
    if (mode.enabled > 0) return EPERM;
    mode.enabled = 0;
    return 0;
}

}  // namespace

bool is_driver_request(uint32_t request) {
    return _IOC_TYPE(request) == kfd::ioctl_type || _IOC_TYPE(request) == drm_ioctl_type;
}

int answer_ioctl(uint32_t request, void* address) {
    using enum kfd::Ioctl;
    if (_IOC_TYPE(request) != kfd::ioctl_type) stop_at_unknown(request);
    Device& gpu = device();
    const Argument argument(request, address);
    switch (static_cast<kfd::Ioctl>(_IOC_NR(request))) {
        case get_version:
            return report_version(argument);
        case get_clock_counters:
            return read_clocks(argument);
        case get_process_apertures_new:
            return report_apertures(argument);
        case get_tile_config:
            return report_tiles(argument);
        case set_xnack_mode:
            return keep_xnack_off(argument);

        case alloc_memory_of_gpu:
            return gpu.memory.allocate(argument);
        case free_memory_of_gpu:
            return gpu.memory.release(argument);
        case map_memory_to_gpu:
            gpu.queues.expect_packets();
            return gpu.memory.map(argument);
        case unmap_memory_from_gpu:
            return unmap_memory(gpu, argument);
        case available_memory:
            return gpu.memory.available(argument);

        case create_event:
            return gpu.events.create(argument);
        case destroy_event:
            return gpu.events.destroy(argument);
        case set_event:
            gpu.signals.announce_change();
            return gpu.events.set(argument);
        case reset_event:
            return gpu.events.reset(argument);
        case wait_events:
            gpu.queues.wake_ready();
            return gpu.events.wait(argument);

        case create_queue:
            return gpu.queues.create(argument);
        case update_queue:
            return gpu.queues.update(argument);
        case destroy_queue:
            return gpu.queues.destroy(argument);

        // There are no cache policies and no units to choose from, and scratch memory and traps are
        // left to the instruction set.
        case acquire_vm:
        case set_memory_policy:
        case set_cu_mask:
        case set_scratch_backing_va:
        case set_trap_handler:
            return 0;
        // The answer of a kernel without shared virtual memory, which the topology does not offer.
        case svm:
            return EPERM;
        // ROCm 5.2 tries this call of AMD's own driver, and goes on if it gets Linux's answer.
        case vendor_debug_trap:
            return ENOTTY;
    }
    stop_at_unknown(request);
}

}  // namespace gpu
