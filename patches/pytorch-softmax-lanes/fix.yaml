format: 2
title: Size softmax's shared memory by the card's own wave
component: pytorch
when: {version: ["2.6"]}
symptom: >-
  The host's code takes every wave for 64 lanes. Where it has 32, a softmax over more than 1,024
  elements gets half of the shared memory that its sums need, and loses what does not fit.
links: [https://github.com/pytorch/pytorch/blob/v2.6.0/aten/src/ATen/native/cuda/SoftMax.cu]
tried_on: PyTorch 2.6.0
changes:
  - diff: lanes.patch
