format: 2
title: Do not compare writes of M0 that are merged already
component: llvm
when: {rocm: [5.7-debian]}
symptom: >-
  gfx8 writes M0 before each LDS instruction, and LLVM merges those writes by comparing every pair,
  also of those that it has merged. One segmented sort of rocPRIM then takes minutes to compile, in
  place of seconds.
links:
  - https://github.com/llvm/llvm-project/blob/llvmorg-17.0.6/llvm/lib/Target/AMDGPU/SIFixSGPRCopies.cpp
tried_on: Debian 13's LLVM 17.0.6
changes:
  - diff: merge-time.patch
