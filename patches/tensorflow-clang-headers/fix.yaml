format: 2
title: Tell Bazel where ROCm 6.2 keeps the compiler's headers
component: tensorflow
when: {version: ["2.16"], rocm: [">=6.2"]}
symptom: >-
  The first GPU file stops with "undeclared inclusion(s)". TensorFlow lists the folders of each known
  clang, and ROCm 6.2 moved them to lib/llvm.
links: [https://github.com/ROCm/tensorflow-upstream/pull/2619]
tried_on: TensorFlow 2.14.1's rules, not 2.16's
changes:
  - edit:
      files: &rules ["**/third_party/gpus/rocm_configure.bzl"]
      pattern: '^    return inc_dirs$'
      before: |2
            inc_dirs += [rocm_toolkit_path + top + "/llvm/lib/clang" for top in ["", "/lib"]]
checks: [{files: *rules, contains: '^    rocm_toolkit_path = [\s\S]*^    inc_dirs \+= \[rocm_toolkit_path \+ top'}]
