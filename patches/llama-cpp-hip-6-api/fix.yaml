format: 2
title: Give llama.cpp the functions of HIP 6 that HIP 5.7 lacks
component: llama.cpp
when: {rocm: [5.7-debian], version: ["0.3.38"]}
symptom: >-
  CMake stops with "At least ROCM/HIP V6.3 is required". Past that, HIP 5.7 has no fp8 header, no
  warp functions with a mask, and no usable bfloat16.
links: [https://github.com/ggml-org/llama.cpp/blob/master/ggml/src/ggml-hip/CMakeLists.txt]
tried_on: llama.cpp in llama-cpp-python 0.3.38, for gfx803
changes:
  - diff: version.patch
  - diff: headers.patch
