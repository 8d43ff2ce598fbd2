format: 2
title: Make torch.compile run eagerly, with one warning, where Triton 3.2 is missing
component: pytorch
when: {rocm: [5.7-debian], version: ["2.6"]}
symptom: >-
  torch.compile fails with "No module named 'triton'", also for CPU tensors. transformers calls it
  unasked for a static cache. With a newer Triton, Inductor's import fails with "cannot import name
  'AttrsDescriptor'".
links: [https://github.com/pytorch/pytorch/blob/v2.6.0/torch/_inductor/utils.py]
tried_on: >-
  PyTorch 2.6.0 for gfx803, on the software GPU, where a static cache of transformers 5.27.1 gives
  the CPU's tokens. With Triton 3.9.0 it warns once, and Inductor imports.
changes:
  - diff: eager.patch
  - diff: stages.patch
  - diff: newer-triton.patch
