format: 2
title: Keep CuPy's arrays clear of the faulty tail of rocRAND's MT19937
component: cupy
when: {version: ["13"], except_rocm: [5.7-debian]}
symptom: >-
  A RandomState with the method CURAND_RNG_PSEUDO_MT19937 silently leaves up to 14 numbers of an
  array as the memory held them, and its threads lose step, unless the length is a multiple of 16.
links: [https://github.com/ROCm/rocRAND/blob/rocm-5.7.1/library/src/rng/mt19937.hpp]
tried_on: cupy-13.6.0.tar.gz, with Debian 13's rocRAND 5.7.1
changes:
  - diff: whole-rounds.patch
