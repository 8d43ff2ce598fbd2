format: 2
title: Refuse += on a copy of threadIdx.x in a project's own kernels
component: rocm
# These frameworks' sources have been searched for it, and a changed header would empty their caches.
when: {rocm: [5.7-debian], except_framework: [cupy, llama.cpp, pytorch, tensorflow]}
symptom: >-
  In HIP 5.7, `i += n` silently does nothing after `auto i = threadIdx.x`.
links: [https://github.com/ROCm/clr/blob/rocm-5.7.1/hipamd/include/hip/amd_detail/amd_hip_runtime.h]
tried_on: HIP 5.7.1's header, as Debian 13 has it
changes:
  - diff: deleted.patch
