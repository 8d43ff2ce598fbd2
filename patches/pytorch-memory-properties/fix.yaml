format: 2
title: Add the memory's clock rate and bus width to a device's properties
component: pytorch
when: {rocm: [5.7-debian], version: ["2.6"]}
symptom: >-
  Mixture-of-experts models in transformers fail with "no attribute 'memory_clock_rate'".
links: [https://github.com/pytorch/pytorch/blob/v2.6.0/torch/csrc/cuda/Module.cpp]
tried_on: >-
  PyTorch 2.6.0 for gfx803, on the software GPU, with a small Qwen3-MoE in transformers 5.27.1.
changes:
  - diff: properties.patch
