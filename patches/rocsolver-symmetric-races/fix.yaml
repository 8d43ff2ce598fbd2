format: 2
title: Fix the races in rocSOLVER's routines for symmetric matrices
component: rocsolver-overlay
when: {rocm: [5.7-debian]}
symptom: >-
  Waves race in the eigenvalues and singular values by Jacobi's method, from 17 to 58 rows, and in
  the LDL factorisation. hipSOLVER's syevj, gesvdj and sytrf are these routines.
  potri can return NaN from its workspace.
links: [https://github.com/ROCm/rocSOLVER/tree/rocm-5.5.1/library/src/lapack]
tried_on: rocsolver_5.5.1.orig.tar.gz, with Debian's series 5.5.1-7
changes:
  - diff: jacobi.patch
  - diff: ldl.patch
  - diff: cholesky-inverse.patch
  - args: [syevj_heevj, sygvj_hegvj, gesvdj, gesvdj_notransv, lasyf, sytf2, sytrf, potri]
