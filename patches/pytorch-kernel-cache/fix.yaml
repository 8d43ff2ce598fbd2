format: 2
title: Add the fixes to the key of PyTorch's kernel cache
component: pytorch
when: {rocm: [5.7-debian], version: ["2.6"]}
symptom: >-
  After the compiler is fixed, PyTorch still loads the wrong kernels from ~/.cache/torch/kernels.
  Their names hold hipRTC's version, which no fix changes.
links: [https://github.com/pytorch/pytorch/blob/v2.6.0/aten/src/ATen/native/cuda/jit_utils.cpp]
tried_on: PyTorch 2.6.0 as Debian 13 has it, patched but not compiled
changes:
  - diff: key.patch
