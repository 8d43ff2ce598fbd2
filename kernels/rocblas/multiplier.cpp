#include "rocblas/multiplier.h"

#include <cstdlib>
#include <memory>
#include <string>

namespace rocblas {
namespace {

using kernels::require_success;

struct Registry {
    std::mutex mutex;
    std::map<Handle, std::unique_ptr<Multiplier>> multipliers;
};

// It is never destroyed, since programs destroy handles while they exit.
Registry& registry() {
    static auto* const all = new Registry;
    return *all;
}

// Returns whether the current device's products are taken. Other cards have tuned kernels in stock.
bool is_served() {
    const char* setting = std::getenv("ROCMBUILD_PRODUCTS");
    const std::string choice = setting != nullptr ? setting : "";
    if (choice == "own" || choice == "stock") return choice == "own";
    kernels::require(choice.empty(), "ROCMBUILD_PRODUCTS must be own or stock");
    int device = 0;
    hipDeviceProp_t properties{};
    require_success(hipGetDevice(&device));
    require_success(hipGetDeviceProperties(&properties, device));
    const std::string name = properties.gcnArchName;
    const std::string served = "," SERVED_TARGETS ",";
    return served.find("," + name.substr(0, name.find(':')) + ",") != std::string::npos;
}

}  // namespace

Multiplier::Multiplier() {
    require_success(hipGetDevice(&device_));
    hipDeviceProp_t properties{};
    require_success(hipGetDeviceProperties(&properties, device_));
    // Where waves have 32 lanes, HIP counts pairs of compute units.
    compute_units_ = properties.multiProcessorCount * (properties.warpSize == 32 ? 2 : 1);
}

Multiplier::~Multiplier() { free_workspaces(); }

// This waits for the kernels that still use them.
void Multiplier::free_workspaces() {
    for (const auto& entry : workspaces_) static_cast<void>(hipFree(entry.second.workspace));
    workspaces_.clear();
}

Multiplier* Multiplier::of(Handle handle) {
    const std::lock_guard lock(registry().mutex);
    const auto found = registry().multipliers.find(handle);
    return found != registry().multipliers.end() ? found->second.get() : nullptr;
}

// Returns whether all that is enqueued under this name runs one after another, on this device.
bool Multiplier::runs_in_order(hipStream_t stream) const {
    int current = 0;
    require_success(hipGetDevice(&current));
    if (current != device_ || stream == hipStreamPerThread) return false;
    // A graph may run at any later time, beside other products.
    hipStreamCaptureStatus capture = hipStreamCaptureStatusNone;
    if (stream != nullptr) require_success(hipStreamIsCapturing(stream, &capture));
    return capture == hipStreamCaptureStatusNone;
}

kernels::Context Multiplier::context(hipStream_t stream, size_t workspace_bytes) {
    if (workspace_bytes == 0 || !runs_in_order(stream)) return {stream};
    if (const auto found = workspaces_.find(stream); found != workspaces_.end()) {
        return found->second;
    }
    // Nothing tells of a stream's end, so this limits what ended streams can hold.
    constexpr size_t most_streams = 8;
    if (workspaces_.size() == most_streams) free_workspaces();
    void* memory = nullptr;
    if (hipMalloc(&memory, kernels::max_gemm_workspace) != hipSuccess) {
        // The product does without, so the caller must not find this error.
        static_cast<void>(hipGetLastError());
        return {stream};
    }
    return workspaces_[stream] = {stream, memory, kernels::max_gemm_workspace};
}

void Multiplier::multiply(hipStream_t stream, kernels::Gemm gemm) {
    gemm.compute_units = compute_units_;
    const std::lock_guard lock(mutex_);
    kernels::multiply(context(stream, kernels::workspace_bytes(gemm)), gemm);
}

ROCBLAS_EXPORT Status rocblas_destroy_handle(Handle handle) {
    std::unique_ptr<Multiplier> ended;
    {
        const std::lock_guard lock(registry().mutex);
        if (auto entry = registry().multipliers.extract(handle)) ended = std::move(entry.mapped());
    }
    return STOCK(rocblas_destroy_handle)(handle);
}

ROCBLAS_EXPORT Status rocblas_create_handle(Handle* handle) {
    return guarded(__func__, [&] {
        auto multiplier = is_served() ? std::make_unique<Multiplier>() : nullptr;
        const Status status = STOCK(rocblas_create_handle)(handle);
        if (status == Status::success) {
            const std::lock_guard lock(registry().mutex);
            registry().multipliers[*handle] = std::move(multiplier);
        }
        return status;
    });
}

}  // namespace rocblas
