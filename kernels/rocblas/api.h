// As much of rocBLAS 5.5's C interface as its products need. This library stands in front of the
// stock one, which keeps the handles and gets every call that is not taken here.
#pragma once

#include <dlfcn.h>

#include <cstdio>

#include "ops/gemm.h"

namespace rocblas {

using Handle = struct OpaqueHandle*;

enum class Status : int32_t { success = 0, internal_error = 6 };
enum class Operation : int32_t { none = 111, transpose = 112, conjugate_transpose = 113 };
enum class DataType : int32_t { float16 = 150, float32 = 151, bfloat16 = 168 };
enum class PointerMode : int32_t { host = 0, device = 1 };

inline void* find_stock(const char* name) {
    return dlsym(dlopen(STOCK_FILE, RTLD_LAZY | RTLD_NOLOAD), name);
}

// Lets no exception into the caller's C.
template <class Body>
Status guarded(const char* function, Body body) {
    try {
        return body();
    } catch (const std::exception& error) {
        static_cast<void>(
            std::fprintf(stderr, "rocmbuild-kernels: %s: %s\n", function, error.what()));
        return Status::internal_error;
    }
}

}  // namespace rocblas

// The stock library's function of that name.
#define STOCK(name)                                                                                \
    [] {                                                                                           \
        static const auto found = reinterpret_cast<decltype(&(name))>(rocblas::find_stock(#name)); \
        return found;                                                                              \
    }()

#define ROCBLAS_EXPORT extern "C" __attribute__((visibility("default")))

ROCBLAS_EXPORT rocblas::Status rocblas_get_pointer_mode(rocblas::Handle, rocblas::PointerMode*);
ROCBLAS_EXPORT rocblas::Status rocblas_get_stream(rocblas::Handle, hipStream_t*);
ROCBLAS_EXPORT bool rocblas_is_device_memory_size_query(rocblas::Handle);
