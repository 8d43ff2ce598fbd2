format: 2
title: Compile llama.cpp with HIP 5.7
component: llama.cpp
when: {rocm: [5.7-debian]}
symptom: >-
  CMake stops with "At least ROCM/HIP V6.1 is required". Past that, HIP 5.7's hip_bf16.h has a type
  that converts to nothing, and functions that every file defines anew.
links: [https://github.com/ggml-org/llama.cpp/blob/master/ggml/src/ggml-hip/CMakeLists.txt]
tried_on: llama.cpp in llama-cpp-python 0.3.16
changes:
  - edit:
      files: &cmake [ggml/src/ggml-hip/CMakeLists.txt]
      find: VERSION_LESS 6.1
      replace: VERSION_LESS 5.7
  - edit:
      files: &header [ggml/src/ggml-cuda/vendors/hip.h]
      find: hip/hip_bf16.h
      replace: hip/hip_bfloat16.h
  # HIP's older type has the same bits, and rounds to the nearest as well.
  - edit:
      files: *header
      pattern: '^typedef __hip_bfloat16 .*\n.*nv_bfloat162;\n'
      replace: |
        using nv_bfloat16 = hip_bfloat16;
        struct alignas(4) nv_bfloat162 { nv_bfloat16 x, y; };
        #define __float2bfloat16(value) hip_bfloat16(value)
        #define __bfloat162float(value) static_cast<float>(value)
checks:
  - {files: *cmake, lacks: 'VERSION_LESS 6'}
  - {files: *header, lacks: __hip_bfloat16}
