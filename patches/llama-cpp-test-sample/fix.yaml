format: 2
title: Let ggml's tests of operators run a sample of their cases
component: llama.cpp
when: {version: ["0.3.38"]}
symptom: >-
  `test-backend-ops` has cases of billions of operations, which are too slow for the software GPU,
  and cannot choose cases by their size.
links: [https://github.com/ggml-org/llama.cpp/blob/master/tests/test-backend-ops.cpp]
tried_on: llama.cpp in llama-cpp-python 0.3.38
changes:
  - diff: sample.patch
