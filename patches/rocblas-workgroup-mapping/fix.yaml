format: 2
title: Turn off Tensile's reordering of workgroups on gfx803
component: rocblas
when: {rocm: ["6"], gfx: [gfx803]}
symptom: >-
  Large matrix products are silently wrong. With a WorkGroupMapping other than 1, the kernel
  overwrites the registers that hold its load offsets.
links: [https://github.com/Schaka/rocm-gfx803/blob/46ddcaa437ad32c606ebda91e21d333d45c9598e/rocm6.4.4/KERNEL_BUGS.md]
doubt: The fault was found by one project, on ROCm 6.4.4 and one card.
tried_on: rocBLAS 5.5.1 and 6.4.4, changed but not compiled
changes:
  - edit:
      files: &logic
        - library/src/blas3/Tensile/Logic/asm_full/r9nano/*.yaml
        - library/src/blas3/Tensile/Logic/asm_full/hip/*.yaml
      pattern: '\bWorkGroupMapping: -?\d+'
      replace: "WorkGroupMapping: 1"
      every: true
checks: [{files: *logic, contains: '\bWorkGroupMapping: 1\b', lacks: '\bWorkGroupMapping: (?!1\b)'}]
