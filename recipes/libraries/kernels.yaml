format: 2
name: kernels
title: rocmbuild's kernels, in MIOpen's place
file: libMIOpen.so
own: true
job_memory_gb: 1
cpu_hours: 0.01
build:
  - sources:
      kernels: {path: "rocmbuild:kernels"}
    packages: [make]
    steps:
      - name: Compile
        run: [make, install-miopen, BUILD=/tmp/build, "TARGETS={{gfx}}", "DESTDIR={{out}}", "LIBDIR={{prefix}}/lib/x86_64-linux-gnu"]
