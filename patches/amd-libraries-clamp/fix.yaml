format: 2
title: Rebuild the gfx803 code that AMD's faulty compiler produced
component: rocm
when: {rocm: [">=3.9, <5.2"], gfx: [gfx803]}
symptom: >-
  AMD's libraries, and kernels that MIOpen has cached, were compiled without the fix
  amd-compiler-clamp. A lost clamp leaves no trace in the code, so none can be shown to be correct.
links: [https://github.com/spy1134/rocm-gfx803]
rebuilds: [rocblas, rocfft, rocrand, rocsolver, rocsparse, rccl]
changes:
  - run_env:
      MIOPEN_CUSTOM_CACHE_DIR: "~/.cache/miopen-{{rocm}}-clamp"
      # These solvers have an LLVM of their own, inside MIOpen.
      MIOPEN_DEBUG_CONV_MLIR_IGEMM_FWD: "0"
      MIOPEN_DEBUG_CONV_MLIR_IGEMM_BWD: "0"
      MIOPEN_DEBUG_CONV_MLIR_IGEMM_WRW: "0"
