format: 2
title: Fix the races between waves in rocSOLVER's LU and inverse
component: rocsolver
when: {except_rocm: [5.7-debian], rocm: [">=5"]}
symptom: >-
  solve, inv, det and lu_factor are silently wrong now and then, on every GPU. One wave overwrites
  what another has yet to read, and a stale value can hide the largest pivot.
links: [https://github.com/ROCm/rocm-libraries/pull/3743]
tried_on: rocSOLVER 5.5.1, on the software GPU; the anchors were also read in earlier and later revisions
# The kernels' files have moved between releases. Where upstream has a barrier, a second is harmless.
changes:
  - edit:
      files: &getf2 ["library/src/**/*getf2*.hpp"]
      pattern: '^( +)// swap rows \(lazy swapp?ing\)$'
      replace: '\1__syncthreads();\n\g<0>'
      every: true
  # Another thread may have written this row's candidate.
  - edit:
      files: *getf2
      pattern: '^( +)// find pivot \(maximum in column\)\n +__syncthreads\(\);'
      replace: '\g<0>\n\1if(ty == 0) val1 = sval[tx];'
      unless: '\A(?![\s\S]*void getf2_panel_kernel\()'
  - edit:
      files: &getrf [library/src/lapack/roclapack_getrf.hpp]
      pattern: '^( +)(A\[idx1 [^\]]*\]) = (A\[idx2 [^\]]*\]);'
      replace: '\1const T moved = \3; __syncthreads(); \2 = moved;'
  # These kernels assume that their 64 threads are one wave.
  - edit:
      files: &inverse ["library/src/**/*getri*.hpp", "library/src/**/*trtri*.hpp"]
      pattern: '^( +)// (extract lower triangular column \(copy_and_zero\)|share current column and diagonal)$'
      replace: '\1__syncthreads();\n\g<0>'
      every: true
checks:
  - {files: *getf2, contains: '__syncthreads\(\);\n +// swap rows \(lazy'}
  - {files: *getf2, lacks: 'void getf2_panel_kernel\((?![\s\S]*val1 = sval\[tx\];)'}
  - {files: *getrf, contains: 'const T moved'}
  - {files: *inverse, contains: '__syncthreads\(\);\n +// extract lower'}
