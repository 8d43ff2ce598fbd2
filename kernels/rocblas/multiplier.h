// What this library keeps beside each of rocBLAS's handles.
#pragma once

#include <map>
#include <mutex>

#include "rocblas/api.h"

namespace rocblas {

class Multiplier {
  public:
    // Belongs to the current device, as a new handle does.
    Multiplier();
    ~Multiplier();
    Multiplier(const Multiplier&) = delete;
    Multiplier& operator=(const Multiplier&) = delete;

    // Returns null where the handle's products are left to the stock library.
    static Multiplier* of(Handle handle);

    void multiply(hipStream_t stream, kernels::Gemm gemm);

  private:
    kernels::Context context(hipStream_t stream, size_t workspace_bytes);
    bool runs_in_order(hipStream_t stream) const;
    void free_workspaces();

    int device_ = 0;
    int compute_units_ = 1;
    std::mutex mutex_;
    // Frameworks move a handle between streams without waiting, so each stream has its own.
    std::map<hipStream_t, kernels::Context> workspaces_;
};

}  // namespace rocblas
