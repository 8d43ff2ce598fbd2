format: 2
title: Let the loop of the fused SGD advance
component: pytorch
when: {rocm: [5.7-debian], version: ["2.6"]}
symptom: >-
  SGD(fused=True) never returns if 4 divides a weight's size. In HIP 5.7 threadIdx.x is an object,
  not a number, and += leaves a copy of it unchanged.
links: [https://github.com/pytorch/pytorch/blob/v2.6.0/aten/src/ATen/native/cuda/FusedSgdKernel.cu]
tried_on: PyTorch 2.6.0, which hangs on the software GPU without it
changes:
  - diff: counter.patch
