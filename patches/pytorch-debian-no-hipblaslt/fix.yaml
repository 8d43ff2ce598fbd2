format: 2
title: Compile PyTorch 2.6 without hipBLASLt, which Debian lacks
component: pytorch
when: {rocm: [5.7-debian], version: ["2.6"]}
symptom: >-
  CMake cannot find hipblaslt. With the fix, products go through rocBLAS, and torch._scaled_mm,
  which only hipBLASLt has, raises an error.
links: [https://github.com/pytorch/pytorch/issues/128313]
tried_on: Debian's PyTorch 2.6.0+dfsg-7
changes:
  - diff: products.patch
  - diff: choices.patch
