format: 2
title: Let libraries import DTensor and DeviceMesh in a PyTorch without torch.distributed
component: pytorch
when: {rocm: [5.7-debian], version: ["2.6"]}
symptom: >-
  transformers' Trainer and Keras 3 fail on a single GPU with "No module named
  'torch._C._distributed_c10d'", and diffusers with "no attribute 'device_mesh'".
links: [https://github.com/pytorch/pytorch/blob/v2.6.0/torch/distributed/tensor/__init__.py]
tried_on: >-
  PyTorch 2.6.0 for gfx803, on the software GPU, with Keras 3.16.0, diffusers 0.44.0 and the Trainer
  of transformers 5.27.1.
changes:
  - diff: placeholders.patch
