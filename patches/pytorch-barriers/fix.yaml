format: 2
title: Add the missing barriers to the gradients of embeddings and margin losses
component: pytorch
when: {version: ["2.6"]}
symptom: >-
  Waves race, so gradients can be silently wrong: an embedding's with 1,025 to 3,072 indices (from
  513 where a wave has 32 lanes), and those of multi_margin_loss and multilabel_margin_loss with
  more classes than a wave has lanes.
links: [https://github.com/pytorch/pytorch/blob/v2.6.0/aten/src/ATen/native/cuda/Embedding.cu]
tried_on: PyTorch 2.6.0
changes:
  - diff: embedding.patch
  - diff: margin-losses.patch
