format: 2
name: kernels
title: rocmbuild's kernels, in MIOpen's place
file: libMIOpen.so
own: true
job_memory_gb: 1
cpu_hours: 0.01
build:
  - sources:
      kernels:
        path: "rocmbuild:kernels"
        only: [Makefile, miopen/*, ops/tensor.*, ops/device.h, ops/tile.h, ops/batch_norm.*,
               ops/convolution.*, ops/ctc.*, ops/pooling.*, ops/product*, ops/recurrent.*,
               ops/response_norm.*]
    packages: [make]
    steps:
      - name: Compile
        run: [make, install-miopen, BUILD=/tmp/build, "TARGETS={{gfx}}", "DESTDIR={{out}}", "LIBDIR={{prefix}}/lib/x86_64-linux-gnu"]
