format: 2
title: Fix the race between waves in rocSOLVER's Cholesky
component: rocsolver
# The kernel came in March 2024, after 6.1 had branched. 7.2.4 still has the race.
when: {rocm: [">=6.2, <7.3"]}
symptom: >-
  Cholesky silently returns a wrong factor now and then, and reports success. One wave replaces the
  diagonal element with its root before another has read it.
links:
  - https://github.com/ROCm/legacy-rocm-build/issues/6623
  - https://github.com/ROCm/rocm-libraries/pull/10909
# Not tried on a release with the fault.
changes:
  - edit:
      files: &kernel [library/src/specialized/roclapack_potf2_specialized_kernels.hpp]
      pattern: '^( +)auto const akk = std::real\(A\[kk\]\);$'
      replace: '\g<0>\n\1__syncthreads();'
      every: true
checks: [{files: *kernel, lacks: 'std::real\(A\[kk\]\);(?!\s+__syncthreads)'}]
