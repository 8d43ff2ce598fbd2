format: 2
title: Fix a race in llama.cpp's scan for Mamba models
component: llama.cpp
when: {version: ["0.3.16"]}
symptom: >-
  A wave that is ahead writes the next token's values into shared memory while another still reads
  this token's. The results are silently wrong, and `test-backend-ops -o SSM_SCAN` fails.
links: [https://github.com/ggml-org/llama.cpp/pull/24360]
tried_on: llama.cpp in llama-cpp-python 0.3.16
changes:
  - diff: barriers.patch
