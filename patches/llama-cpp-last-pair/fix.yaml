format: 2
title: Read no row past the end of a matrix with an odd number of them
component: llama.cpp
when: {version: ["0.3.16"]}
symptom: >-
  The products for two to eight tokens take rows in pairs, and read the second without a test. Where
  such a matrix, as of a vocabulary of 32,001 tokens, ends its buffer, that can be a memory fault.
links: [https://github.com/ggml-org/llama.cpp/blob/master/ggml/src/ggml-cuda/mmvq.cu]
tried_on: llama.cpp in llama-cpp-python 0.3.16
changes:
  - diff: rows.patch
