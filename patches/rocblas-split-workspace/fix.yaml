format: 2
title: Clear the workspace of split matrix products on gfx803
component: rocblas
when: {rocm: ["6"], gfx: [gfx803]}
symptom: >-
  Only a process's first matrix product is right. Kernels that split the sum add into a workspace
  that still holds the last product, and that rocBLAS reuses even when it is too small.
links: [https://github.com/Schaka/rocm-gfx803/blob/46ddcaa437ad32c606ebda91e21d333d45c9598e/rocm6.4.4/KERNEL_BUGS.md]
wrong_result: >-
  On ROCm 6, rocBLAS's float products are wrong on gfx803: those that are small in every dimension,
  and others now and then.
tried_on: rocBLAS 5.5.1 and 6.4.4, changed but not compiled
changes:
  - diff: clear.patch
  - edit:
      files: [library/src/include/handle.hpp]
      pattern: '(auto gsu_malloc_by_size\(size_t (\w+)\)\s*\{\s*if\()this->gsu_workspace\)'
      replace: '\1gsu_workspace && \2 <= gsu_workspace_size)'
      # Older releases never reuse it.
      unless: '\A(?![\s\S]*return _gsu_malloc_by_size\(this\);)'
checks:
  - {files: [library/src/include/handle.hpp], lacks: 'if\(this->gsu_workspace\)'}
