format: 2
title: Leave out llama.cpp's kernels for matrix cores, where no target has any
component: llama.cpp
when: {version: ["0.3.38"], gfx: [gfx803, gfx900, gfx902, gfx906, "gfx101*", "gfx103*"]}
symptom: Minutes go into 38 files of empty kernels that the card is never given.
links: [https://github.com/ggml-org/llama.cpp/blob/master/ggml/src/ggml-hip/CMakeLists.txt]
tried_on: llama.cpp in llama-cpp-python 0.3.38
changes:
  - diff: sources.patch
