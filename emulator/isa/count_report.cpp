#include "isa/count_report.h"

#include <mutex>

#include "isa/log_file.h"
#include "isa/machine.h"
#include "isa/settings.h"

namespace gpu {
namespace {

struct Label {
    std::mutex mutex;
    std::string text;
};

Label& current_label() {
    static auto* const label = new Label;  // Never destroyed: kernels may run during the exit.
    return *label;
}

std::atomic<uint64_t>& sample_size() {
    static std::atomic<uint64_t> size = number_setting("ROCMBUILD_EMULATE_SAMPLE", 0, 0);
    return size;
}

// ROCr's kernels stand in for a card's DMA engines.
bool is_dma(const std::string& kernel) { return kernel.starts_with(unnamed_kernel); }

std::string json_string(std::string_view text) {
    std::string json = "\"";
    for (const char letter : text) {
        if (letter == '"' || letter == '\\') json += '\\';
        json += static_cast<unsigned char>(letter) < ' ' ? ' ' : letter;
    }
    return json + '"';
}

class JsonObject {
  public:
    void add(std::string_view key, const std::string& json) {
        members_ += (members_.empty() ? "" : ",") + json_string(key) + ":" + json;
    }
    void add(std::string_view key, uint64_t number) { add(key, std::to_string(number)); }
    std::string text() const { return "{" + members_ + "}"; }

  private:
    std::string members_;
};

std::string json_of(const Load& load) {
    JsonObject json;
    json.add("vector_instructions", load.vector_instructions);
    json.add("lds_cycles", load.lds_cycles);
    json.add("cache_cycles", load.cache_cycles);
    return json.text();
}

void add_shape(JsonObject& json, const Job& job) {
    const Launch& launch = job.launch;
    const RegisterCounts registers = job.descriptor.registers(launch.target);
    json.add("workgroups", job.grid_workgroups);
    json.add("workgroups_run", job.workgroups);
    json.add("workgroup_size", launch.workgroup[0] * launch.workgroup[1] * launch.workgroup[2]);
    json.add("wave_size", job.descriptor.wave_size(launch.target));
    json.add("units_per_workgroup", job.descriptor.spans_two_units(launch.target) ? 2 : 1);
    json.add("vgprs", registers.vgprs);
    json.add("sgprs", registers.sgprs);
    json.add("lds_size", launch.group_segment_size);
    json.add("scratch_size", launch.private_segment_size);
}

void add_counts(JsonObject& json, const Counts& counts, double scale) {
    using enum Footprint::Direction;
    json.add("total", json_of(counts.total));
    json.add("least", json_of(counts.least));
    json.add("lds_conflict_cycles", counts.lds_conflict_cycles);
    json.add("scratch_bytes", counts.scratch_bytes);
    json.add("fetched_bytes", counts.footprint.bytes(fetched, counts.read_ranges, scale));
    json.add("written_bytes", counts.footprint.bytes(written, counts.written_ranges, scale));
    JsonObject opcodes;
    JsonObject active_lanes;
    for (const auto& [name, opcode] : counts.opcodes) {
        opcodes.add(name, opcode.runs);
        if (opcode.active_lanes != 0) active_lanes.add(name, opcode.active_lanes);
    }
    json.add("opcodes", opcodes.text());
    json.add("active_lanes", active_lanes.text());
}

}  // namespace

uint64_t workgroups_to_run(const std::string& kernel, uint64_t workgroups) {
    // The runtime's copies also move code and arguments, so they must be complete.
    if (sample_size() == 0 || is_dma(kernel) || kernel.starts_with("__amd_rocclr_")) {
        return workgroups;
    }
    return std::min<uint64_t>(workgroups, sample_size());
}

void report_counts(const Job& job, const std::string& kernel) {
    if (is_dma(kernel)) return;
    JsonObject json;
    json.add("kernel", json_string(kernel));
    {
        const std::scoped_lock lock(current_label().mutex);
        json.add("label", json_string(current_label().text));
    }
    add_shape(json, job);
    add_counts(json, job.counts,
               static_cast<double>(job.grid_workgroups) / static_cast<double>(job.workgroups));
    append_line(counts_path(), "counts", json.text());
}

}  // namespace gpu

void rocmbuild_gpu_label(const char* label) {
    const std::scoped_lock lock(gpu::current_label().mutex);
    gpu::current_label().text = label == nullptr ? "" : label;
}

void rocmbuild_gpu_sample(uint32_t workgroups) { gpu::sample_size() = workgroups; }
