format: 2
title: Keep RCCL's tracing from reading a register that newer APUs lack
component: rccl
when: {rocm: [">=6.4"], gfx: [gfx1103, "gfx115*"]}
only_if_rebuilt: true
symptom: >-
  The compiler stops with "invalid hardware register" at HW_REG_HW_ID. No GPU has it from gfx11 on,
  but the guard around it names only the discrete ones.
links: [https://github.com/ROCm/TheRock/issues/150]
# Not tried on a release with the fault.
changes:
  - edit:
      files: &header [src/device/common.h]
      pattern: &guard '^#if defined\(__gfx1100__\).*(?=\n#define __trace_hwreg\(\))'
      replace: "#if defined(__GFX11__) || defined(__GFX12__)"
      unless: '\A(?![\s\S]*^#if defined\(__gfx1100__\).*\n#define __trace_hwreg\(\))'
checks: [{files: *header, lacks: *guard}]
