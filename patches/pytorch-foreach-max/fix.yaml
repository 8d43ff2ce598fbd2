format: 2
title: Let _foreach_max return negative maxima
component: pytorch
when: {version: ["2.6"]}
symptom: >-
  It returns 0 for a tensor of negative numbers if another in the list has over 65,536 elements and
  is longer, on every GPU.
links: [https://github.com/pytorch/pytorch/blob/v2.6.0/aten/src/ATen/native/cuda/ForeachReduceOp.cu]
tried_on: PyTorch 2.6.0
changes:
  - diff: lowest.patch
