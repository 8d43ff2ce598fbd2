format: 2
title: Keep AMD's compilers from dropping the clamp of saturating arithmetic on gfx803
component: rocm
# The compilers of 3.7 and 3.8 are thought to be correct. The step edits only one that loses the clamp.
when: {rocm: [">=3.7, <5.2"], gfx: [gfx803]}
symptom: >-
  An unsigned "x less 1000, but at least 0" silently wraps around, so sorts of about 1,024 elements
  or more are wrong. To fold a literal, LLVM 12 and later shorten the instruction to a form that has
  no clamp.
links: [https://github.com/spy1134/rocm-gfx803]
tried_on: >-
  conda-forge's clang, llc and lld 12.0.1, and its comgr 6.0.2 with LLVM 17; none of AMD's own builds
changes:
  - rocm_step:
      name: Keep the clamp in AMD's compilers
      file: keep_clamp.py
      run: [python3, "{{file}}", "{{prefix}}", --edit]
  - check_step:
      name: Check that the image's compilers keep the clamp
      file: keep_clamp.py
      run: [python, "{{file}}", "{{prefix}}"]
