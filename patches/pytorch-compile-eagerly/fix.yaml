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
  Debian's CPU build of PyTorch 2.6.0, where it warns once and gives the right values. Not in a build for ROCm.
changes:
  - diff: eager.patch
  - diff: stages.patch
  - diff: newer-triton.patch
