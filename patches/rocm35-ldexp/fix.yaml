format: 2
title: Add the float ldexp that HIP 3.5 lacks
component: rocm
when: {rocm: ["3.5"]}
symptom: >-
  Device code that calls ldexp on a float fails to link with "undefined symbol: ldexp(float, int)".
  TensorFlow meets it in gru_ops_gpu, with the Eigen of July 2020.
links: [https://github.com/ROCm/tensorflow-upstream/issues/1033]
tried_on: >-
  ROCm 3.5.0's header, from tensorflow-rocm 2.2.0. With clang 17, a gfx803 kernel that calls ldexp
  has an undefined symbol before and none after.
changes:
  - edit:
      files: &header [hip/include/hip/hcc_detail/math_functions.h, include/hip/hcc_detail/math_functions.h]
      pattern: '^float ldexpf\(.*\}$'
      after: "\n__DEVICE__ inline float ldexp(float value, int exponent) { return ldexpf(value, exponent); }"
      unless: &overload 'float ldexp\(float'
checks: [{files: *header, contains: *overload}]
