format: 2
title: Fix half2's members, and the rounding and comparison of halves, in HIP 5.7
component: rocm
when: {rocm: [5.7-debian]}
symptom: >-
  A half2's x and y are integers that hold the bits, so a kernel that takes them for numbers, as in
  CUDA, silently computes with the bits. One file of ggml stops with "call to '__hadd' is ambiguous".
  __half2int_rn(1.75) is 1, and a NaN is <= every half.
links: [https://github.com/ROCm/clr/blob/014c1d698d9eafd0f72a5c1597875eac84d2c7b3/hipamd/include/hip/amd_detail/amd_hip_fp16.h]
tried_on: HIP 5.7.1's header and libraries, as Debian 13 has them
changes:
  - diff: members.patch
  - diff: rounding.patch
  - diff: comparisons.patch
  - runtime_step:
      name: Give hipRTC the fixed header for halves
      file: embed_header.py
      run: [python3, "{{file}}", "{{prefix}}"]
