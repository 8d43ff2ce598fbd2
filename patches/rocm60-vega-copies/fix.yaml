format: 2
title: Keep ROCm 6.0's copies off Vega's DMA engines
component: rocm
when: {rocm: ["6.0"], gfx: [gfx900, gfx902, gfx909, gfx90c]}
symptom: A copy between host and card hangs, often the second. ROCm 6.1 fixes it.
links: [https://github.com/ROCm/legacy-rocm-build/issues/2781]
changes:
  - run_env: {HSA_ENABLE_SDMA: "0"}
