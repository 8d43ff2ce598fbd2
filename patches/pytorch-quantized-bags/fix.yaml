format: 2
title: Unpack the weights of quantised embedding bags
component: pytorch
when: {version: ["2.6"]}
symptom: >-
  A quantised embedding bag ends the process with a memory fault at address 0 or 1, on every AMD
  GPU. The kernel takes each weight for a pointer.
links: [https://github.com/pytorch/pytorch/blob/v2.6.0/aten/src/ATen/native/quantized/cuda/EmbeddingBag.cu]
tried_on: PyTorch 2.6.0, which faults on the software GPU without it
changes:
  - diff: bit-field.patch
