format: 2
title: Give llama.cpp kernels that suit GPUs without dot products
component: llama.cpp
when: {rocm: [5.7-debian], version: ["0.3.38"], gfx: [gfx803, "gfx101*"]}
symptom: >-
  Prompts are slow. Their products multiply bytes, at several instructions each, and those kernels
  and attention's spill registers by the hundred. Generation is limited by instructions, not by
  memory. Attention and products of halves add in half precision.
links: [https://github.com/ggml-org/llama.cpp/blob/master/ggml/src/ggml-cuda/mmq.cu]
tried_on: llama.cpp in llama-cpp-python 0.3.38
changes:
  - diff: targets.patch
  - diff: prompt.patch
  - diff: generation.patch
  - diff: attention.patch
