format: 2
title: Let hipRTC compile cupy.vectorize and cupyx.jit
component: cupy
when: {rocm: [">=5.7, <6"], version: ["13"]}
symptom: >-
  Every cupy.vectorize fails with "no template named 'tuple' in namespace 'std'": hipRTC has no
  tuples, and its own type traits clash with those of <tuple>. cupyx.jit.rawkernel calls hipcc, which
  the image does not hold.
links: [https://github.com/cupy/cupy/blob/v13.6.0/cupy/_core/include/cupy/cuda_workaround.h]
tried_on: cupy-13.6.0.tar.gz
changes:
  - diff: tuple.patch
  - diff: backend.patch
