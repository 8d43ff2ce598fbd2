format: 2
title: Let nonzero_static take an empty tensor
component: pytorch
when: {version: ["2.6"]}
symptom: The process ends with "Floating point exception".
links: [https://github.com/pytorch/pytorch/blob/v2.6.0/aten/src/ATen/native/cuda/Nonzero.cu]
tried_on: PyTorch 2.6.0, on the software GPU
changes:
  - diff: empty-input.patch
