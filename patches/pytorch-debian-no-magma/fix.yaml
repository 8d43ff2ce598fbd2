format: 2
title: Compute Cholesky factors, least squares and eigenvalues without MAGMA
component: pytorch
when: {rocm: [5.7-debian], version: ["2.6"]}
symptom: >-
  cholesky, cholesky_solve, cholesky_inverse, lstsq and eig raise "requires compiling PyTorch with
  MAGMA", and so does MultivariateNormal. With the fix they use hipSOLVER, but for eig, which runs
  on the CPU.
links: [https://github.com/pytorch/pytorch/blob/v2.6.0/aten/src/ATen/native/cuda/linalg/BatchLinearAlgebra.cpp]
tried_on: Debian's PyTorch 2.6.0+dfsg-7
changes:
  - diff: solver.patch
