format: 2
title: Mention the missing attention kernel only to a program that asks for it
component: pytorch
when: {rocm: [5.7-debian], version: ["2.6"]}
symptom: >-
  The first attention of every program warns "1Torch was not compiled with memory efficient
  attention".
links: [https://github.com/pytorch/pytorch/blob/v2.6.0/aten/src/ATen/native/transformers/cuda/sdp_utils.cpp]
tried_on: >-
  Debian's PyTorch 2.6.0, patched but not compiled.
changes:
  - diff: warning.patch
