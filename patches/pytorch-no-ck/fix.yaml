format: 2
title: Compile PyTorch 2.6 without Composable Kernel
component: pytorch
when: {version: ["2.6"]}
symptom: >-
  Late in the compile, "'ck/config.h' file not found"; or, for gfx101x and gfx115x,
  CK_BUFFER_RESOURCE_3RD_DWORD is undeclared. This release has no switch for those kernels, which
  run only for a program that asks for them. With the fix, it gets hipBLAS's.
links: [https://github.com/ROCm/TheRock/issues/2723, https://github.com/pytorch/pytorch/pull/147993]
tried_on: PyTorch 2.6.0, compiled on Debian's ROCm
changes:
  - delete: [aten/src/ATen/native/hip/ck_*.hip, aten/src/ATen/native/hip/bgemm_kernels]
  - diff: callers.patch
