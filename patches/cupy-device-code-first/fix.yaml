format: 2
title: Start CuPy's longest compiles first
component: cupy
when: {version: ["13"]}
symptom: >-
  The Thrust kernels take minutes in one process and are started near the end, so the other cores
  stand idle while the build waits for them.
links: [https://github.com/cupy/cupy/blob/v13.6.0/install/cupy_builder/_command.py]
tried_on: cupy-13.6.0.tar.gz
changes:
  - diff: longest-first.patch
