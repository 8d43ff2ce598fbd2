format: 2
title: Use PyTorch's own convolution, batch norm and RNN kernels, as Debian has no MIOpen
component: pytorch
when: {rocm: [5.7-debian], version: ["2.6"]}
symptom: CMake cannot find miopen. PyTorch has no switch for it, and assumes that every ROCm has it.
links: [https://github.com/pytorch/pytorch/blob/v2.6.0/aten/src/ATen/cuda/detail/CUDAHooks.cpp]
tried_on: Debian's PyTorch 2.6.0+dfsg-7
changes:
  - diff: link.patch
  - diff: operators.patch
  - delete: [aten/src/ATen/miopen/*.cpp]
