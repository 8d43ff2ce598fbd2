format: 2
name: layers
title: rocmbuild's convolutions and fused attention
file: librocmbuild-layers.so
own: true
job_memory_gb: 1
cpu_hours: 0.01
build:
  - sources:
      layers:
        path: "rocmbuild:kernels"
        only: [Makefile, layers/*, ops/tensor.*, ops/device.h, ops/tile.h, ops/attention*,
               ops/convolution.*, ops/product*]
    packages: [make]
    steps:
      - name: Compile
        run: [make, install-layers, BUILD=/tmp/build, "TARGETS={{gfx}}", "DESTDIR={{out}}", "LIBDIR={{prefix}}/lib/x86_64-linux-gnu"]
