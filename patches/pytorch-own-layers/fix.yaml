format: 2
title: Run convolutions and attention on rocmbuild's own kernels
component: pytorch
when: {rocm: [5.7-debian], version: ["2.6"]}
symptom: >-
  Without MIOpen, a convolution copies each image into columns, which take gigabytes for a large
  picture, and leaves most of the card idle for a small one. Without AOTriton, attention's memory
  grows with the square of the length.
links: [https://github.com/pytorch/pytorch/blob/v2.6.0/aten/src/ATen/native/cuda/ConvolutionMM2d.cu]
tried_on: Debian's PyTorch 2.6.0+dfsg-7
changes:
  - diff: operators.patch
  - diff: attention.patch
