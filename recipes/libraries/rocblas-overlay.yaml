format: 2
name: rocblas-overlay
title: rocmbuild's matrix products, in front of rocBLAS
file: librocblas.so
overlay: true
job_memory_gb: 1
cpu_hours: 0.01
build:
  - sources:
      rocblas-overlay:
        path: "rocmbuild:kernels"
        only: [Makefile, rocblas/*, ops/tensor.*, ops/device.h, ops/tile.h, ops/gemm*, ops/gemv*]
    libraries: [rocblas]
    packages: [make]
    # The fix's argument names the targets on which it takes the products.
    steps:
      - name: Compile
        run: [make, install-rocblas, BUILD=/tmp/build, "TARGETS={{gfx}}", "DESTDIR={{out}}", "LIBDIR={{prefix}}/lib/x86_64-linux-gnu", "{{args}}"]
