// rocBLAS's products of floats, and of halves and bfloat16s with sums in float.
#include <optional>

#include "rocblas/multiplier.h"

namespace rocblas {
namespace {

using kernels::Gemm;
using kernels::Type;

struct Matrix {
    const void* data;
    DataType type;
    int32_t leading;
    int64_t batch_stride = 0;
};

// The most general form of the call.
struct Call {
    Handle handle;
    Operation on_a, on_b;
    int32_t rows, columns, depth;
    const void *alpha, *beta;
    Matrix a, b, c, d;
    int32_t batches = 1;
    bool has_pointer_arrays = false;
    DataType sums = DataType::float32;
    int32_t algorithm = 0;
    uint32_t flags = 0;
};

std::optional<Type> type_of(DataType type) {
    switch (type) {
        case DataType::float32:
            return Type::float32;
        case DataType::float16:
            return Type::float16;
        case DataType::bfloat16:
            return Type::bfloat16;
    }
    return std::nullopt;
}

bool is_known(Operation operation) {
    return operation >= Operation::none && operation <= Operation::conjugate_transpose;
}

// Returns whether it is a sound call of a kind that is served. The stock library judges the rest.
bool is_taken(const Call& call) {
    // The packing of bytes, a preference among kernels, and a mode of gfx90a's matrix cores.
    constexpr uint32_t idle_flags = 1 | 2 | 4;
    const auto height = [](Operation operation, int32_t rows, int32_t columns) {
        return operation == Operation::none ? rows : columns;
    };
    const bool types = type_of(call.a.type) && call.b.type == call.a.type &&
                       (call.d.type == call.a.type || call.d.type == DataType::float32) &&
                       call.c.type == call.d.type && call.sums == DataType::float32;
    const bool options = is_known(call.on_a) && is_known(call.on_b) && call.algorithm == 0 &&
                         (call.flags & ~idle_flags) == 0;
    const bool sizes = call.rows > 0 && call.columns > 0 && call.depth >= 0 && call.batches > 0 &&
                       call.a.leading >= height(call.on_a, call.rows, call.depth) &&
                       call.b.leading >= height(call.on_b, call.depth, call.columns) &&
                       call.c.leading >= call.rows && call.d.leading >= call.rows;
    const bool pointers = call.alpha != nullptr && call.beta != nullptr && call.c.data != nullptr &&
                          call.d.data != nullptr &&
                          (call.depth == 0 || (call.a.data != nullptr && call.b.data != nullptr));
    const bool in_place = call.c.leading == call.d.leading &&
                          (call.batches == 1 || call.c.batch_stride == call.d.batch_stride);
    return types && options && sizes && pointers && (call.c.data != call.d.data || in_place) &&
           !rocblas_is_device_memory_size_query(call.handle);
}

Gemm gemm_of(const Call& call, PointerMode mode) {
    const auto matrix = [](const Matrix& given) {
        return Gemm::Matrix{given.data, given.leading, given.batch_stride};
    };
    const auto factor = [&](const void* given) {
        const auto* pointer = static_cast<const float*>(given);
        return mode == PointerMode::host ? Gemm::Factor{*pointer} : Gemm::Factor{0, pointer};
    };
    Gemm gemm;
    gemm.type = type_of(call.a.type).value_or(Type::float32);
    gemm.output_type = type_of(call.d.type).value_or(Type::float32);
    gemm.rows = call.rows;
    gemm.columns = call.columns;
    gemm.depth = call.depth;
    gemm.batches = call.batches;
    gemm.a = matrix(call.a);
    gemm.b = matrix(call.b);
    gemm.c = matrix(call.c);
    gemm.d = matrix(call.d);
    gemm.transpose_a = call.on_a != Operation::none;
    gemm.transpose_b = call.on_b != Operation::none;
    gemm.has_pointer_arrays = call.has_pointer_arrays;
    gemm.alpha = factor(call.alpha);
    gemm.beta = factor(call.beta);
    return gemm;
}

// Returns nothing where the call is left to the stock library.
std::optional<Status> multiply(const char* function, const Call& call) {
    Multiplier* multiplier = Multiplier::of(call.handle);
    hipStream_t stream = nullptr;
    PointerMode mode{};
    if (multiplier == nullptr || !is_taken(call) ||
        rocblas_get_stream(call.handle, &stream) != Status::success ||
        rocblas_get_pointer_mode(call.handle, &mode) != Status::success) {
        return std::nullopt;
    }
    return guarded(function, [&] {
        multiplier->multiply(stream, gemm_of(call, mode));
        return Status::success;
    });
}

template <class Pointer>
Matrix floats(Pointer data, int32_t leading, int64_t batch_stride = 0) {
    return {static_cast<const void*>(data), DataType::float32, leading, batch_stride};
}

}  // namespace

// clang-format off
ROCBLAS_EXPORT Status rocblas_sgemm(
    Handle handle, Operation on_a, Operation on_b, int32_t m, int32_t n, int32_t k,
    const float* alpha, const float* a, int32_t lda, const float* b, int32_t ldb,
    const float* beta, float* c, int32_t ldc) {
    const Call call{handle, on_a, on_b, m, n, k, alpha, beta,
                    floats(a, lda), floats(b, ldb), floats(c, ldc), floats(c, ldc)};
    if (const auto status = multiply(__func__, call)) return *status;
    return STOCK(rocblas_sgemm)(handle, on_a, on_b, m, n, k, alpha, a, lda, b, ldb, beta, c, ldc);
}

ROCBLAS_EXPORT Status rocblas_sgemm_batched(
    Handle handle, Operation on_a, Operation on_b, int32_t m, int32_t n, int32_t k,
    const float* alpha, const float* const* a, int32_t lda, const float* const* b, int32_t ldb,
    const float* beta, float* const* c, int32_t ldc, int32_t batches) {
    const Call call{handle, on_a, on_b, m, n, k, alpha, beta,
                    floats(a, lda), floats(b, ldb), floats(c, ldc), floats(c, ldc), batches, true};
    if (const auto status = multiply(__func__, call)) return *status;
    return STOCK(rocblas_sgemm_batched)(
        handle, on_a, on_b, m, n, k, alpha, a, lda, b, ldb, beta, c, ldc, batches);
}

ROCBLAS_EXPORT Status rocblas_sgemm_strided_batched(
    Handle handle, Operation on_a, Operation on_b, int32_t m, int32_t n, int32_t k,
    const float* alpha, const float* a, int32_t lda, int64_t a_stride,
    const float* b, int32_t ldb, int64_t b_stride,
    const float* beta, float* c, int32_t ldc, int64_t c_stride, int32_t batches) {
    const Call call{handle, on_a, on_b, m, n, k, alpha, beta,
                    floats(a, lda, a_stride), floats(b, ldb, b_stride),
                    floats(c, ldc, c_stride), floats(c, ldc, c_stride), batches};
    if (const auto status = multiply(__func__, call)) return *status;
    return STOCK(rocblas_sgemm_strided_batched)(
        handle, on_a, on_b, m, n, k, alpha, a, lda, a_stride, b, ldb, b_stride,
        beta, c, ldc, c_stride, batches);
}

ROCBLAS_EXPORT Status rocblas_gemm_ex(
    Handle handle, Operation on_a, Operation on_b, int32_t m, int32_t n, int32_t k,
    const void* alpha, const void* a, DataType a_type, int32_t lda,
    const void* b, DataType b_type, int32_t ldb,
    const void* beta, const void* c, DataType c_type, int32_t ldc,
    void* d, DataType d_type, int32_t ldd,
    DataType sums, int32_t algorithm, int32_t solution, uint32_t flags) {
    const Call call{handle, on_a, on_b, m, n, k, alpha, beta,
                    {a, a_type, lda}, {b, b_type, ldb}, {c, c_type, ldc}, {d, d_type, ldd},
                    1, false, sums, algorithm, flags};
    if (const auto status = multiply(__func__, call)) return *status;
    return STOCK(rocblas_gemm_ex)(
        handle, on_a, on_b, m, n, k, alpha, a, a_type, lda, b, b_type, ldb,
        beta, c, c_type, ldc, d, d_type, ldd, sums, algorithm, solution, flags);
}

ROCBLAS_EXPORT Status rocblas_gemm_batched_ex(
    Handle handle, Operation on_a, Operation on_b, int32_t m, int32_t n, int32_t k,
    const void* alpha, const void* a, DataType a_type, int32_t lda,
    const void* b, DataType b_type, int32_t ldb,
    const void* beta, const void* c, DataType c_type, int32_t ldc,
    void* d, DataType d_type, int32_t ldd,
    int32_t batches, DataType sums, int32_t algorithm, int32_t solution, uint32_t flags) {
    const Call call{handle, on_a, on_b, m, n, k, alpha, beta,
                    {a, a_type, lda}, {b, b_type, ldb}, {c, c_type, ldc}, {d, d_type, ldd},
                    batches, true, sums, algorithm, flags};
    if (const auto status = multiply(__func__, call)) return *status;
    return STOCK(rocblas_gemm_batched_ex)(
        handle, on_a, on_b, m, n, k, alpha, a, a_type, lda, b, b_type, ldb,
        beta, c, c_type, ldc, d, d_type, ldd, batches, sums, algorithm, solution, flags);
}

ROCBLAS_EXPORT Status rocblas_gemm_strided_batched_ex(
    Handle handle, Operation on_a, Operation on_b, int32_t m, int32_t n, int32_t k,
    const void* alpha, const void* a, DataType a_type, int32_t lda, int64_t a_stride,
    const void* b, DataType b_type, int32_t ldb, int64_t b_stride,
    const void* beta, const void* c, DataType c_type, int32_t ldc, int64_t c_stride,
    void* d, DataType d_type, int32_t ldd, int64_t d_stride,
    int32_t batches, DataType sums, int32_t algorithm, int32_t solution, uint32_t flags) {
    const Call call{handle, on_a, on_b, m, n, k, alpha, beta,
                    {a, a_type, lda, a_stride}, {b, b_type, ldb, b_stride},
                    {c, c_type, ldc, c_stride}, {d, d_type, ldd, d_stride},
                    batches, false, sums, algorithm, flags};
    if (const auto status = multiply(__func__, call)) return *status;
    return STOCK(rocblas_gemm_strided_batched_ex)(
        handle, on_a, on_b, m, n, k, alpha, a, a_type, lda, a_stride, b, b_type, ldb, b_stride,
        beta, c, c_type, ldc, c_stride, d, d_type, ldd, d_stride,
        batches, sums, algorithm, solution, flags);
}
// clang-format on

}  // namespace rocblas
