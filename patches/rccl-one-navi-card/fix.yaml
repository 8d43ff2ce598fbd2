format: 2
title: Make RCCL refuse several cards if one is an unsupported Navi
component: rccl
when: {except_rocm: [5.7-debian], rocm: [">=5"], gfx: ["gfx101*", "gfx103[1-6]", gfx1103, "gfx115*"]}
symptom: >-
  RCCL's kernels choose their wave size and cache flushes from lists of GPUs that lack these, so sums
  across several cards can be wrong. With the fix that is an error, and one card works as before.
links: [https://github.com/ROCm/rccl/pull/270]
tried_on: RCCL 5.4.3's source. Only the changed lines were compiled and run.
changes:
  - diff: one-card.patch
