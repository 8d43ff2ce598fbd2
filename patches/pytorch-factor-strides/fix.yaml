format: 2
title: Solve with stacks of factors that are broadcast
component: pytorch
when: {version: ["2.6"]}
symptom: >-
  lu_solve silently gives wrong numbers for factors such as LU[:, None], and so under vmap. With
  those, or with fewer factors than right-hand sides, ldl_solve reads beyond them.
links: [https://github.com/pytorch/pytorch/blob/v2.6.0/aten/src/ATen/native/BatchLinearAlgebraKernel.cpp]
tried_on: Debian's PyTorch 2.6.0+dfsg-7
# On 5.7-debian the CPU's loops are not compiled, so kernels in Python stand in front of them.
changes:
  - diff: strides.patch
