format: 2
title: Keep rocSPARSE's DPP reductions off Navi
component: rocsparse
when: {rocm: [">=4.3, <5.5"], gfx: ["gfx101*", "gfx103[1-6]"]}
symptom: >-
  The compiler stops with "Invalid dpp_ctrl value". The reductions use row broadcasts, which no GPU
  has from gfx10 on, but the guard around them names only one or two such GPUs.
links: [https://github.com/xuhuisheng/rocm-build/blob/0a0506a81ae27596f1a03b844042d837df907c84/patch/25.rocsparse-gfx10-1.patch]
# Not tried on a release with the fault. It leaves rocSPARSE 5.7.1 unchanged.
changes:
  - edit:
      files: &header [library/src/include/common.h]
      pattern: '^#if(ndef __gfx1030__| .*!defined\(__gfx1030__\).*)$'
      replace: "#if __gfx803__ || __gfx900__ || __gfx906__ || __gfx908__ || __gfx90a__"
      every: true
      unless: ROCSPARSE_USE_MOVE_DPP
checks: [{files: *header, lacks: '^#if.*(ndef |!defined\()__gfx1030__'}]
