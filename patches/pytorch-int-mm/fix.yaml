format: 2
title: Compute torch._int_mm exactly with float products, as Debian has no hipBLASLt
component: pytorch
when: {rocm: [5.7-debian], version: ["2.6"]}
symptom: >-
  torch._int_mm raises an error, and so do ComfyUI's int8 layers.
links: [https://github.com/pytorch/pytorch/blob/v2.6.0/aten/src/ATen/native/cuda/Blas.cpp]
tried_on: >-
  PyTorch 2.6.0 for gfx803, on the software GPU, with the int8 layers of comfy-kitchen 0.2.44.
changes:
  - diff: float-products.patch
