format: 2
title: Add the fixes to the key of CuPy's kernel cache
component: cupy
when: {version: ["13.6"]}
symptom: >-
  After the compiler or a header is fixed, CuPy still loads the wrong kernels from ~/.cupy. Its key
  holds hipRTC's version, which no fix changes.
links: [https://github.com/cupy/cupy/blob/v13.6.0/cupy/cuda/compiler.py]
tried_on: cupy-13.6.0.tar.gz
changes:
  - diff: key.patch
