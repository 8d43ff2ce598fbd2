format: 2
title: Compile llama.cpp with HIP 5.7
component: llama.cpp
when: {rocm: [5.7-debian], version: ["0.3.16"]}
symptom: >-
  CMake stops with "At least ROCM/HIP V6.1 is required". Past that, HIP 5.7's hip_bf16.h has a type
  that converts to nothing, and functions that every file defines again.
links: [https://github.com/ggml-org/llama.cpp/blob/master/ggml/src/ggml-hip/CMakeLists.txt]
tried_on: llama.cpp in llama-cpp-python 0.3.16
changes:
  - diff: version.patch
  - diff: bfloat16.patch
