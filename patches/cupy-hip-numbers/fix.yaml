format: 2
title: Take the numbers of CuPy's device attributes from HIP's header
component: cupy
when: {version: ["13"]}
symptom: >-
  cupy.random.default_rng() raises hipErrorInvalidValue on every card, and Device().attributes is
  garbage: CuPy carries the numbers that the attributes had in old releases of HIP. Its flag for
  ipcOpenMemHandle is CUDA's, and not the one that HIP's header requires.
links: [https://github.com/cupy/cupy/pull/9446]
tried_on: cupy-13.6.0.tar.gz
changes:
  - diff: aliases.patch
  - diff: header.patch
  - check_step:
      name: Compare CuPy's numbers with HIP's header
      file: check_numbers.py
      run: [python, "{{file}}", "{{prefix}}/include/hip/hip_runtime_api.h"]
