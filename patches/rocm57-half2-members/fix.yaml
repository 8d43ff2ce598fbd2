format: 2
title: Make the members of HIP 5.7's half2 numbers, as CUDA's are
component: rocm
when: {rocm: [5.7-debian], framework: [llama.cpp]}
symptom: >-
  A half2's x and y are integers that hold the bits. ggml takes them for numbers: one file stops with
  "call to '__hadd' is ambiguous", and other uses compile and compute with the bits.
links: [https://github.com/ROCm/clr/blob/014c1d698d9eafd0f72a5c1597875eac84d2c7b3/hipamd/include/hip/amd_detail/amd_hip_fp16.h]
tried_on: HIP 5.7.1's header, as Debian 13 has it
changes:
  - edit:
      files: &header [include/hip/amd_detail/amd_hip_fp16.h]
      pattern: '(struct __half2 \{[^}]*?)unsigned short x;(\s+)unsigned short y;'
      replace: '\1__half x;\2__half y;'
  # h2rcp has the same fault.
  - edit:
      files: *header
      pattern: 'rcph\(x\.x\)([^;]*)x\.y'
      replace: 'rcph(x.data.x)\1x.data.y'
checks: [{files: *header, contains: '__half y;'}]
