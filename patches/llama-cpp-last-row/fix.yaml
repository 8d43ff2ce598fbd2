format: 2
title: Touch no row past the end of a matrix whose rows do not fill the last block
component: llama.cpp
when: {version: ["0.3.38"]}
symptom: >-
  The products for up to eight tokens take rows in groups, and read a whole group without a test.
  Where such a matrix, as of a vocabulary of 32,001 tokens, ends its buffer, that can be a memory
  fault. With experts and one token, the extra rows are also written, over the next expert's results.
links: [https://github.com/ggml-org/llama.cpp/blob/master/ggml/src/ggml-cuda/mmvq.cu]
tried_on: llama.cpp in llama-cpp-python 0.3.38
changes:
  - diff: rows.patch
