format: 2
title: Leave out llama.cpp's kernels for NVIDIA's tensor cores
component: llama.cpp
when: {version: ["0.3.16"]}
symptom: >-
  Minutes go into hundreds of empty kernels that no AMD card is ever given. Each has a printf
  compiled into it, for a message before it traps.
links: [https://github.com/ggml-org/llama.cpp/blob/master/ggml/src/ggml-cuda/common.cuh]
tried_on: llama.cpp in llama-cpp-python 0.3.16
changes:
  - diff: no-tensor-cores.patch
  - delete: ["ggml/src/ggml-cuda/template-instances/fattn-mma-*.cu"]
