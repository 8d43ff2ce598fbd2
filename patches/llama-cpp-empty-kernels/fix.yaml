format: 2
title: Compile no printf into the kernels that llama.cpp has for other GPUs
component: llama.cpp
when: {version: ["0.3.38"]}
symptom: >-
  Compile time goes into hundreds of empty kernels that the card is never given. Each has a printf
  compiled into it, for a message before it traps.
links: [https://github.com/ggml-org/llama.cpp/blob/master/ggml/src/ggml-cuda/common.cuh]
tried_on: llama.cpp in llama-cpp-python 0.3.38
changes:
  - diff: no-message.patch
