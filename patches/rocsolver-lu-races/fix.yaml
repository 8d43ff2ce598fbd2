format: 2
title: Fix the races and the wrong pivots in rocSOLVER's LU and inverse
component: rocsolver-overlay
when: {rocm: [5.7-debian]}
symptom: >-
  solve, inv, det and lu_factor are silently wrong for stacks of matrices: from 65 rows where a wave
  has 64 lanes, and from 5 rows where it has 32. A regular matrix can be called singular.
links: [https://github.com/ROCm/rocm-libraries/pull/3743]
tried_on: rocsolver_5.5.1.orig.tar.gz, with Debian's series 5.5.1-7
changes:
  - diff: no-small-kernel.patch
  - diff: row-permutation.patch
  - diff: panel-pivots.patch
  - diff: panel-info.patch
  - diff: no-small-inverse.patch
  - args: [getf2, getrf, getri, gesv, gesv_outofplace, geblttrf_npvt]
