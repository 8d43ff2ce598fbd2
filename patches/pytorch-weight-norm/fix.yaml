format: 2
title: Take weight_norm's root in the precision of its weights
component: pytorch
when: {version: ["2.6"]}
symptom: >-
  In double precision, weight_norm is right to only seven digits, on every GPU.
links: [https://github.com/pytorch/pytorch/blob/v2.6.0/aten/src/ATen/native/cuda/WeightNorm.cu]
tried_on: PyTorch 2.6.0
changes:
  - diff: root.patch
