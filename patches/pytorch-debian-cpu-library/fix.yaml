format: 2
title: Take PyTorch's CPU half from Debian's binary of the same source
component: pytorch
when: {rocm: [5.7-debian], version: ["2.6"]}
symptom: >-
  More than half of the compile would go into libtorch_cpu and libc10, which hold no GPU code.
  Debian's were built without ROCm and with Kineto, so four things must be made to agree with them.
  Otherwise the first copy to the GPU crashes, torch::cuda::synchronize calls the wrong virtual
  function, DLPack labels the GPU as NVIDIA's, and the profiler cannot save a trace.
links: [https://sources.debian.org/src/pytorch/2.6.0%2Bdfsg-7/debian/rules/]
tried_on: Debian's PyTorch 2.6.0+dfsg-7
changes:
  - diff: libraries.patch
  - diff: virtual-table.patch
  - diff: binding.patch
  # As Debian sets them, since both change the headers.
  - build_env: {ATEN_THREADING: OMP, USE_NUMA: "1"}
  - check_step: {name: Check what Debian built, file: check.py, run: [python, "{{file}}"]}
