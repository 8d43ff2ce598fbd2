format: 2
title: Let HIP extensions compile where ROCm is installed in /usr
component: pytorch
when: {rocm: [5.7-debian], version: ["2.6"]}
symptom: >-
  torch.utils.cpp_extension fails with "'math.h' file not found".
links: [https://github.com/pytorch/pytorch/blob/v2.6.0/torch/utils/cpp_extension.py]
tried_on: >-
  Debian's CPU build of PyTorch 2.6.0, for the list of folders only. No extension was compiled with
  this patch.
changes:
  - diff: system-headers.patch
