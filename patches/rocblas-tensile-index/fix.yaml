format: 2
title: Trim rocBLAS's index to the correct kernels for the image's GPUs
component: rocm
when: {rocm: [5.7-debian]}
replaces: [rocblas-r9nano-logic, tensile-fallback, tensile-fallback-gfx803]
symptom: >-
  On gfx803 the index selects assembly kernels whose products are known to be wrong in other builds
  of rocBLAS; without its row the portable kernels are used. On every GPU the first product takes
  seconds and most of a gigabyte, to read an index of 117 MB that is nearly all about other GPUs.
links: [https://github.com/ROCm/ROCm/issues/1265, https://github.com/ROCm/rocBLAS/issues/1218]
tried_on: Debian 13's rocBLAS 5.5.1
changes:
  - runtime_step:
      name: Trim rocBLAS's index
      file: trim_index.py
      run: [python3, "{{file}}", "{{prefix}}/lib", "--targets={{gfx_names}}", --portable=gfx803]
