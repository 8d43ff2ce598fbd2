format: 2
title: Fill both ends of an array from rocRAND's MT19937
component: rocrand
when: {rocm: [5.7-debian]}
symptom: >-
  The generator silently leaves the first and last numbers of an array as the memory held them, and
  its threads lose step, unless the array starts and ends at a multiple of 16 numbers.
links: [https://github.com/ROCm/rocRAND/blob/rocm-5.7.1/library/src/rng/mt19937.hpp]
tried_on: rocrand_5.7.1.orig.tar.gz
changes:
  - diff: tail.patch
