format: 2
title: Give gfx803 its warp size of 64 in PyTorch
component: pytorch
when: {version: [">=2.6"], gfx: [gfx803]}
symptom: >-
  Softmax, norms and reductions silently return garbage or NaN, as kernels take every GPU outside
  gfx9 for one with 32 lanes. The tag v2.6.0 is correct and stays unchanged; AMD's release/2.6 and
  upstream from 2.8, which --source and --ref can bring in, are not.
links: [https://github.com/pytorch/pytorch/pull/156979]
tried_on: >-
  PyTorch 2.9.1's header, with which a gfx803 kernel stores 32 before and 64 after. 2.6.0 needs no
  edit.
changes:
  - edit:
      files: &header [c10/macros/Macros.h, torch/headeronly/macros/Macros.h]
      pattern: &only_gfx9 '^#if defined\(__GFX9__\)$'
      after: " || defined(__GFX8__)"
      every: true
      unless: '\A(?![\s\S]*__GFX9__)'
checks: [{files: *header, lacks: *only_gfx9, contains: '__GFX8__|#define C10_WARP_SIZE warpSize'}]
