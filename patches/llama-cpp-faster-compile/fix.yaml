format: 2
title: Spend no compile time on llama.cpp's kernels for NVIDIA's tensor cores
component: llama.cpp
when: {version: ["0.3.16"]}
symptom: >-
  Minutes go into hundreds of empty kernels that no AMD card is ever given. Each has a printf
  compiled into it, for a message before it traps.
links: [https://github.com/ggml-org/llama.cpp/blob/master/ggml/src/ggml-cuda/common.cuh]
tried_on: llama.cpp in llama-cpp-python 0.3.16
changes:
  - edit:
      files: &common [ggml/src/ggml-cuda/common.cuh]
      pattern: '^ +printf\(.*HIP kernel.*\n.*\n'
      replace: ""
  - delete: ["ggml/src/ggml-cuda/template-instances/fattn-mma-*.cu"]
  - edit:
      files: &attention [ggml/src/ggml-cuda/fattn.cu]
      find: ggml_cuda_flash_attn_ext_mma_f16(ctx, dst);
      replace: GGML_ABORT("attention on tensor cores was not compiled");
checks:
  - {files: *common, lacks: HIP kernel}
  - {files: *attention, lacks: 'ext_mma_f16\(ctx'}
