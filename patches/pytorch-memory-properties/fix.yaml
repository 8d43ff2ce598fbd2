format: 2
title: Add the memory's clock rate and bus width to a device's properties
component: pytorch
when: {rocm: [5.7-debian], version: ["2.6"]}
symptom: >-
  Mixture-of-experts models in transformers fail with "no attribute 'memory_clock_rate'".
links: [https://github.com/pytorch/pytorch/blob/v2.6.0/torch/csrc/cuda/Module.cpp]
tried_on: >-
  Debian's PyTorch 2.6.0, patched but not compiled. HIP 5.7's header has both members.
changes:
  - diff: properties.patch
