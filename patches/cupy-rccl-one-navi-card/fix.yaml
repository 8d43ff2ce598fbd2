format: 2
title: Make CuPy refuse several Navi cards with Debian's RCCL
component: cupy
when: {rocm: [5.7-debian], gfx: ["gfx101*", "gfx103[1-6]", "gfx11*"]}
symptom: >-
  RCCL 5.4's kernels take every GPU but gfx1030 for one with 64 lanes, while its host code counts 32,
  so sums across several cards can be wrong. With the fix that is an error, and one card works as before.
links: [https://github.com/ROCm/rccl/pull/270]
tried_on: cupy-13.6.0.tar.gz
changes:
  - diff: one-card.patch
