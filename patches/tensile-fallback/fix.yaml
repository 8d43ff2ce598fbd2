format: 2
title: Keep Tensile's portable kernels in one library, for gfx101x
component: rocblas
when: {rocm: [">=5.2, <6.2"], gfx: ["gfx101*"]}
symptom: >-
  "Cannot read TensileLibrary.dat" at the first matrix product. With a library for each GPU, Tensile
  writes none for a GPU that has no tuned kernels.
links: [https://github.com/ROCm/Tensile/issues/1757]
tried_on: rocBLAS 5.5.1, which has these options. Tensile was read, but never run.
changes:
  - args: [-DTensile_SEPARATE_ARCHITECTURES=OFF, -DTensile_LAZY_LIBRARY_LOADING=OFF]
