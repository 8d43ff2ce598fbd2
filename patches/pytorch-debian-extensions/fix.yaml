format: 2
title: Let HIP extensions compile where ROCm is installed in /usr
component: pytorch
when: {rocm: [5.7-debian], version: ["2.6"]}
symptom: >-
  torch.utils.cpp_extension fails with "'math.h' file not found".
links: [https://github.com/pytorch/pytorch/blob/v2.6.0/torch/utils/cpp_extension.py]
tried_on: PyTorch 2.6.0 for gfx803, where an extension from load_inline ran on the software GPU.
changes:
  - diff: system-headers.patch
