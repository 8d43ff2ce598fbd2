format: 2
title: Give each thread of CuPy's bit generators a state
component: cupy
when: {version: ["13"]}
symptom: >-
  XORWOW, MRG32k3a and Philox4x3210 with a size that is no multiple of 256 write beyond their
  states, and put numbers from states that were never seeded among the others.
links: [https://github.com/cupy/cupy/blob/v13.6.0/cupy/random/cupy_distributions.cu]
tried_on: cupy-13.6.0.tar.gz
changes:
  - diff: whole-blocks.patch
