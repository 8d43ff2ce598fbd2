format: 2
title: Respect the strides of a dense tensor that meets a nested one
component: pytorch
when: {version: ["2.6"]}
symptom: >-
  The sum or product of a nested tensor and a slice such as dense[:, :1] is silently wrong, on every
  GPU. The kernel takes the slice for contiguous.
links: [https://github.com/pytorch/pytorch/blob/v2.6.0/aten/src/ATen/native/nested/cuda/NestedTensorBinaryOps.cu]
tried_on: PyTorch 2.6.0, which is wrong on the software GPU without it
changes:
  - diff: contiguous.patch
