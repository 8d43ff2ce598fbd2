format: 2
title: Let XLA link the device library for gfx8 cards
component: tensorflow
when: {version: [">=2.17"], gfx: [gfx8*]}
symptom: >-
  Late in the compile, the kernel generator aborts with "Check failed" on gfx_version[3]: the fork's
  XLA knows only targets that start with 9 or 1, and gives 64 lanes only to the first kind. A revision
  without that code stays as it is.
links: [https://github.com/ROCm/tensorflow-upstream/blob/63b69987e82cbe29baf3a0a4aef5906a89398354/third_party/xla/xla/service/gpu/llvm_gpu_backend/amdgpu_backend.cc]
doubt: The code was read in another branch of the fork than the one that is built.
# Not tried on a real file.
changes:
  - edit:
      files: &backend [third_party/xla/xla/service/gpu/llvm_gpu_backend/amdgpu_backend.cc,
                       third_party/xla/xla/service/gpu/llvm_gpu_backend/gpu_backend_lib.cc]
      unless: &unaffected '\A(?![\s\S]*gfx_version\[3\] == ''9'')'
      find: "gfx_version[3] == '9'"
      before: "(gfx_version[3] == '8' || "
      after: ")"
      every: true
  - edit: {files: *backend, unless: *unaffected, pattern: '^( +major = )9;', replace: "\\1gfx_version[3] - '0';"}
  - edit: {files: *backend, unless: *unaffected, pattern: '("__oclc_wavefrontsize64",\s+major) == 9', replace: '\1 <= 9'}
checks:
  # The first edit without the others would silently give wrong kernels.
  - files: *backend
    lacks: '\A(?=[\s\S]*gfx_version\[3\] == ''8'')(?![\s\S]*major = gfx_version[\s\S]*wavefrontsize64",\s+major <= 9)'
