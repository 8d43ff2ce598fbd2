#include "driver/queue_checks.h"

#include <algorithm>
#include <charconv>
#include <cstdlib>

#include "driver/cards.h"
#include "driver/memory.h"
#include "driver/stop.h"
#include "isa/rules.h"

namespace gpu {
namespace {

constexpr Release first_checking_linux{6, 12};
constexpr uint64_t eop_size = 4096;

Release named_linux() {
    const char* setting = std::getenv("ROCMBUILD_EMULATE_LINUX");
    const std::string text = setting != nullptr ? setting : "";
    if (text.empty()) return first_checking_linux;
    Release release;
    const char* end = text.data() + text.size();
    const auto [dot, error] = std::from_chars(text.data(), end, release.major);
    if (error != std::errc{} || *dot != '.' ||
        std::from_chars(dot + 1, end, release.minor).ec != std::errc{}) {
        stop(Verdict::inconclusive,
             "ROCMBUILD_EMULATE_LINUX is '" + text + "', and must be a release such as 6.11");
    }
    return release;
}

bool checks_queues() {
    static const bool checks = named_linux() >= first_checking_linux;
    return checks;
}

struct SaveArea {
    uint64_t control_stack;
    uint64_t stated;
    uint64_t mapped;  // With room for a debugger behind it.
};

SaveArea expected_save_area() {
    // A compute unit's VGPRs, SGPRs, LDS and hardware registers.
    constexpr uint64_t unit_bytes = 0x40000 + 0x4000 + 0x10000 + 0x1000;
    constexpr uint64_t stack_header_bytes = 48;
    constexpr uint64_t largest_gfx10_stack = 0x7000;
    constexpr uint64_t debugger_bytes_per_wave = 32;
    const bool gfx10 = is_gfx10(card().target);
    const uint64_t units = compute_units();
    const uint64_t waves =
        gfx10 ? units * 32 : std::min(units * 40, uint64_t{shader_engines()} * 512);
    uint64_t stack = in_whole_pages(stack_header_bytes + (waves * (gfx10 ? 12 : 8)));
    if (gfx10) stack = std::min(stack, largest_gfx10_stack);
    const uint64_t stated = stack + (units * unit_bytes);
    return {stack, stated, in_whole_pages(stated + (waves * debugger_bytes_per_wave))};
}

// It must lie in the first page of a mapping that has just this size.
struct QueueBuffer {
    std::string name;
    uint64_t address;
    uint64_t size;
};

std::vector<QueueBuffer> buffers_of(const kfd::CreateQueue& request) {
    const bool computes = request.type == kfd::QueueType::aql;
    // Linux before 6.12.22 forgets that gfx8 doubles the ring's size. That fault is not emulated.
    const uint64_t ring_size = request.ring_size / (computes && is_gfx8(card().target) ? 2 : 1);
    std::vector<QueueBuffer> buffers{{"write index", request.write_pointer_address, page_size},
                                     {"read index", request.read_pointer_address, page_size},
                                     {"ring", request.ring_address, ring_size}};
    if (!computes) return buffers;
    if (request.eop_address != 0) buffers.push_back({"EOP buffer", request.eop_address, eop_size});
    buffers.push_back({"save area", request.save_area_address, expected_save_area().mapped});
    return buffers;
}

std::string wrong_size(const std::string& what, uint64_t size, uint64_t expected) {
    return "its " + what + " " + as_hex(size) + " bytes, not " + as_hex(expected);
}

// Later releases accept a larger EOP buffer and save area. An image must suit the strictest.
std::string fault_in_stated_sizes(const kfd::CreateQueue& request) {
    const SaveArea area = expected_save_area();
    if (request.eop_address != 0 && request.eop_size != eop_size) {
        return wrong_size("EOP buffer has", request.eop_size, eop_size);
    }
    if (request.control_stack_size != area.control_stack) {
        return wrong_size("control stack has", request.control_stack_size, area.control_stack);
    }
    if (request.save_area_size != area.stated) {
        return wrong_size("save area has", request.save_area_size, area.stated);
    }
    return "";
}

std::string fault_in_mapping(const QueueBuffer& buffer) {
    const Mapping mapping = find_mapping(buffer.address);
    if (mapping.host == nullptr) return "its " + buffer.name + " is not mapped";
    if (buffer.address - mapping.begin >= page_size) {
        return "its " + buffer.name + " is not in the first page of its mapping";
    }
    const uint64_t mapped = mapping.end - mapping.begin;
    if (buffer.size >= page_size && buffer.size / page_size != mapped / page_size) {
        return wrong_size(buffer.name + " is mapped with", mapped, buffer.size);
    }
    return "";
}

}  // namespace

std::string why_linux_refuses(const kfd::CreateQueue& request) {
    if (!checks_queues()) return "";
    std::string fault = request.type == kfd::QueueType::aql ? fault_in_stated_sizes(request) : "";
    for (const QueueBuffer& buffer : buffers_of(request)) {
        if (fault.empty()) fault = fault_in_mapping(buffer);
    }
    return fault;
}

std::vector<uint64_t> held_mappings(const kfd::CreateQueue& request) {
    std::vector<uint64_t> addresses;
    if (!checks_queues()) return addresses;
    for (const QueueBuffer& buffer : buffers_of(request)) {
        addresses.push_back(find_mapping(buffer.address).begin);
    }
    return addresses;
}

}  // namespace gpu
