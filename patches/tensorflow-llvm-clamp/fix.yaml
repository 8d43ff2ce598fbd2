format: 2
title: Keep TensorFlow's own LLVM from dropping the clamp of saturating arithmetic on gfx803
component: tensorflow
# The LLVM of 2.3 is older than the fault.
when: {version: ["2.8", "2.9"], gfx: [gfx803]}
symptom: >-
  In XLA's kernels and in the generated ones, an unsigned "x less 1000, but at least 0" silently
  wraps around. To fold a literal, LLVM shortens the instruction to a form that has no clamp.
links: [https://github.com/spy1134/rocm-gfx803]
tried_on: LLVM 14.0.6's source, with Bazel 4.2.2; not the commits that TensorFlow pins
changes:
  - diff: keep-clamp.patch
  - diff: check.patch
  # The recipe's compile.py builds this first.
  - build_env: {BAZEL_CHECKS: "//llvm_clamp:check"}
checks:
  - {files: [third_party/llvm/workspace.bzl], contains: "//third_party/llvm:macos_build_fix.patch"}
