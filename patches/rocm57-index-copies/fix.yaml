format: 2
title: Refuse += on a copy of threadIdx.x in the kernels that an image compiles
component: rocm
when: {rocm: [5.7-debian]}
symptom: >-
  In HIP 5.7 threadIdx.x and its kin are objects that hold nothing. After `auto i = threadIdx.x`,
  `i += n` silently leaves i as it was, so a kernel gives wrong numbers or never ends.
links: [https://github.com/ROCm/clr/blob/rocm-5.7.1/hipamd/include/hip/amd_detail/amd_hip_runtime.h]
tried_on: HIP 5.7.1's header and libraries, as Debian 13 has them
changes:
  - runtime_step:
      name: Delete += of the threads' indices
      file: delete_operator.py
      run: [python3, "{{file}}", "{{prefix}}"]
