format: 2
title: Call BLAS's complex dot products as they are defined
component: pytorch
when: {rocm: [5.7-debian], version: ["2.6"]}
symptom: >-
  On the CPU, dot, vdot and @ of two complex vectors silently return 0. Debian's libtorch_cpu passes
  an address for the result before the other arguments, as f2c does, but Debian's BLAS returns it.
links: [https://github.com/pytorch/pytorch/blob/v2.6.0/aten/src/ATen/native/BlasKernel.cpp]
tried_on: Debian's PyTorch 2.6.0+dfsg-7
changes:
  - diff: dot.patch
  - check_step: {name: Check the complex dot products, file: check.py, run: [python, "{{file}}"]}
