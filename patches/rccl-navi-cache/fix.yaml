format: 2
title: Keep RCCL's cache flush off Navi
component: rccl
when: {rocm: [">=5, <5.7"], gfx: ["gfx101*", "gfx103[1-6]"]}
only_if_rebuilt: true
symptom: >-
  The compiler stops with "instruction not supported on this GPU" at buffer_wbinvl1_vol. No GPU has it
  from gfx10 on, but the guard around it names only a few of those.
links: [https://github.com/ROCm/rccl/pull/270]
tried_on: >-
  RCCL 5.4.3's source. The guarded instruction compiles for gfx1010 only afterwards, and gfx906's
  code stays the same.
changes:
  - edit:
      files: &kernels ["src/collectives/device/*.h"]
      pattern: &guard '^#if !defined\(__gfx1030__\).*(?=\n.*buffer_wbinvl1_vol)'
      replace: "#if __gfx803__ || __gfx900__ || __gfx906__ || __gfx908__ || __gfx90a__"
      every: true
      unless: '\A(?![\s\S]*buffer_wbinvl1_vol)'
checks: [{files: *kernels, lacks: *guard}]
