// Reaches rocmbuild's convolutions and attention. Their library is opened at its first use, so that
// a change to a kernel does not compile PyTorch again.
#pragma once

#include <ATen/core/Tensor.h>
#include <ATen/hip/impl/HIPStreamMasqueradingAsCUDA.h>
#include <dlfcn.h>

#include <optional>

#include "../layers-interface/layers.h"

namespace rocmbuild {

inline void* find_function(const char* name) {
    void* library = dlopen("librocmbuild-layers.so", RTLD_NOW);
    void* function = library != nullptr ? dlsym(library, name) : nullptr;
    TORCH_CHECK(function != nullptr, "Cannot load rocmbuild's kernels: ", dlerror());
    return function;
}

// Calls a function of layers.h, which returns the cause of its failure or null.
#define CALL_LAYERS(name, ...)                                                                  \
    [] {                                                                                        \
        static const auto function = reinterpret_cast<decltype(&(name))>(find_function(#name)); \
        return function;                                                                        \
    }()(__VA_ARGS__)

inline void require_success(const char* cause) {
    TORCH_CHECK(cause == nullptr, "rocmbuild's kernels cannot run this: ", cause);
}

inline std::optional<rocmbuild_type> type_of(const at::Tensor& tensor) {
    switch (tensor.scalar_type()) {
        case at::kFloat:
            return ROCMBUILD_FLOAT;
        case at::kHalf:
            return ROCMBUILD_HALF;
        case at::kBFloat16:
            return ROCMBUILD_BFLOAT16;
        default:
            return std::nullopt;
    }
}

inline bool are_alike(const at::Tensor& a, const at::Tensor& b) {
    return a.device() == b.device() && a.scalar_type() == b.scalar_type() && a.dim() == b.dim();
}

// Asking for a pointer to write through would copy a lazily cloned input. Results are always new.
inline void* data_of(const at::Tensor& tensor) {
    return const_cast<void*>(tensor.const_data_ptr());
}

inline void* current_stream() { return at::hip::getCurrentHIPStreamMasqueradingAsCUDA().stream(); }

}  // namespace rocmbuild
