format: 2
title: Drop rocBLAS's gfx803 assembly kernels for the portable ones
component: rocblas
when: {rocm: [">=3.7, <6"], gfx: [gfx803]}
symptom: >-
  Matrix products are silently wrong, and the loss becomes NaN. The kernels that the r9nano logic
  files select are at fault; without those files Tensile uses its slower HIP kernels.
links: [https://github.com/ROCm/ROCm/issues/1265, https://github.com/ROCm/rocBLAS/issues/1218]
tried_on: rocBLAS 5.5.1 and 6.4.4, changed but not compiled
changes:
  - delete: ["library/src/blas3/Tensile/Logic/asm_full/r9nano*"]
