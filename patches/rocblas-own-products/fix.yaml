format: 2
title: Multiply floats, halves and bfloat16s with rocmbuild's own kernels
component: rocblas-overlay
when: {rocm: [5.7-debian], gfx: [gfx803, "gfx101*"]}
symptom: >-
  rocBLAS has only its portable kernels for these GPUs. A large product of halves with a transposed
  operand gets a tile that is meant for one column, and is bound to a tenth of the card's peak.
  Narrow products, long sums and a matrix times a vector leave most of the card idle.
links: [https://github.com/ROCm/Tensile/issues/1757]
tried_on: Debian 13's rocBLAS 5.5.1
changes:
  - args: ["SERVED=gfx803,gfx1010,gfx1011,gfx1012,gfx1013"]
