format: 2
title: Keep Tensile's portable kernels in one library, for gfx803
component: rocblas
when: {rocm: [">=5.2, <6"], gfx: [gfx803]}
symptom: Without its r9nano logic, gfx803 has no tuned kernels, so Tensile writes no library for it.
links: [https://github.com/ROCm/Tensile/issues/1757]
doubt: It is carried over from gfx101x; dropping the r9nano logic is only known to be enough up to ROCm 5.1.
tried_on: rocBLAS 5.5.1, which has these options. Tensile was read, but never run.
changes:
  - args: [-DTensile_SEPARATE_ARCHITECTURES=OFF, -DTensile_LAZY_LIBRARY_LOADING=OFF]
