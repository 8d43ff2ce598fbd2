format: 2
title: Compile PyTorch's kernels directly with clang, and include the shared headers first
component: pytorch
when: {rocm: [5.7-debian], version: ["2.6"]}
symptom: >-
  FindHIP preprocesses every kernel again on each build, past the compiler cache, and holds back all
  host code, with its errors, until the last kernel is done. Each file also parses the same headers
  again, and the recipe's launcher can precompile them only if they come first. A second target
  compiles the host's side of every kernel's file again.
links: [https://github.com/ROCm/HIP/blob/rocm-5.7.1/cmake/FindHIP/run_hipcc.cmake]
tried_on: Debian's PyTorch 2.6.0+dfsg-7
changes:
  - diff: targets.patch
  - diff: specialisation.patch
