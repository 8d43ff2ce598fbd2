// Takes the place of some of the HSA runtime's functions. Those that ring doorbells and wait only
// save time: queues start at once, and waiting threads leave the CPU to the kernels. The others
// note what the driver cannot see, so that a stop can name allocations and source lines.

#include <algorithm>
#include <chrono>
#include <cstdint>
#include <string>

#include "driver/aql.h"
#include "driver/device.h"
#include "driver/exported.h"
#include "driver/forks.h"
#include "driver/interrupts.h"
#include "driver/libraries.h"
#include "driver/source_lines.h"

namespace {

using gpu::aql::Condition;
using gpu::aql::Signal;
using Store = void (*)(Signal*, int64_t);

constexpr int hsa_success = 0;

// Returns the runtime's own function, which has the type of the `hook` that hides it.
template <typename Function>
Function* runtime_function(Function* /*hook*/, const char* name) {
    void* function = gpu::loaded_function("libhsa-runtime64", name);
    if (function == nullptr) {
        gpu::stop(gpu::Verdict::inconclusive, std::string("no HSA runtime is loaded for ") + name);
    }
    return reinterpret_cast<Function*>(function);
}

void store(Store original, Signal* signal, int64_t value) {
    gpu::refuse_inherited_gpu();
    const bool is_doorbell = signal->kind < 0;
    original(signal, value);
    if (is_doorbell) {
        gpu::device().queues.wake_ready();
    } else {
        gpu::device().signals.announce_change();
    }
}

// The timeout is in the system's ticks, which are nanoseconds.
int64_t sleep_on(Signal& signal, Condition condition, int64_t other, uint64_t timeout) {
    constexpr std::chrono::nanoseconds longest = std::chrono::years(1);
    const std::chrono::nanoseconds patience(std::min<uint64_t>(timeout, longest.count()));
    gpu::refuse_inherited_gpu();
    int64_t value = 0;
    gpu::InterruptWatch interrupts;
    gpu::device().queues.wake_ready();
    gpu::device().signals.wait_until(
        [&] {
            interrupts.poll();
            value = gpu::value_of(signal);
            return gpu::aql::holds(condition, value, other);
        },
        gpu::Clock::now() + patience);
    return value;
}

}  // namespace

EXPORTED void hsa_signal_store_relaxed(Signal* signal, int64_t value) {
    static const Store original = runtime_function(hsa_signal_store_relaxed, __func__);
    store(original, signal, value);
}

EXPORTED void hsa_signal_store_screlease(Signal* signal, int64_t value) {
    static const Store original = runtime_function(hsa_signal_store_screlease, __func__);
    store(original, signal, value);
}

EXPORTED int64_t hsa_signal_wait_relaxed(Signal* signal, Condition condition, int64_t other,
                                         uint64_t timeout, uint32_t /*wait_state*/) {
    return sleep_on(*signal, condition, other, timeout);
}

EXPORTED int64_t hsa_signal_wait_scacquire(Signal* signal, Condition condition, int64_t other,
                                           uint64_t timeout, uint32_t /*wait_state*/) {
    return sleep_on(*signal, condition, other, timeout);
}

EXPORTED int hsa_amd_memory_pool_allocate(uint64_t pool, size_t size, uint32_t flags,
                                          void** result) {
    static auto* const original = runtime_function(hsa_amd_memory_pool_allocate, __func__);
    gpu::refuse_inherited_gpu();
    const int status = original(pool, size, flags, result);
    if (status == hsa_success)
        gpu::device().allocations.add(reinterpret_cast<uint64_t>(*result), size);
    return status;
}

EXPORTED int hsa_amd_memory_pool_free(void* address) {
    static auto* const original = runtime_function(hsa_amd_memory_pool_free, __func__);
    // A forked child frees its parent's arrays as it exits, at which ROCr would abort.
    if (gpu::has_inherited_gpu()) return hsa_success;
    gpu::device().allocations.remove(reinterpret_cast<uint64_t>(address));
    return original(address);
}

EXPORTED int hsa_code_object_reader_create_from_memory(const char* bytes, size_t size,
                                                       void* reader) {
    static auto* const original =
        runtime_function(hsa_code_object_reader_create_from_memory, __func__);
    gpu::refuse_inherited_gpu();
    const int status = original(bytes, size, reader);
    if (status == hsa_success) gpu::keep_line_numbers({bytes, size});
    return status;
}
