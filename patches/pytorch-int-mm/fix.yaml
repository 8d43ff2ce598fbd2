format: 2
title: Compute torch._int_mm exactly with float products, as Debian has no hipBLASLt
component: pytorch
when: {rocm: [5.7-debian], version: ["2.6"]}
symptom: >-
  torch._int_mm raises an error, and so do ComfyUI's int8 layers.
links: [https://github.com/pytorch/pytorch/blob/v2.6.0/aten/src/ATen/native/cuda/Blas.cpp]
tried_on: >-
  The patched function alone, compiled against Debian's libtorch 2.6.0 and run on CPU tensors. Not
  in a build for ROCm.
changes:
  - diff: float-products.patch
