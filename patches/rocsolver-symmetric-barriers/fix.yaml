format: 2
title: Fix the races between waves in rocSOLVER's Jacobi and LDL routines
component: rocsolver
# On earlier releases only TensorFlow loads rocSOLVER.
when: {except_rocm: [5.7-debian], rocm: [">=5.7"]}
symptom: >-
  Eigenvalues and singular values by Jacobi's method, and the LDL factorisation, can be silently wrong.
  One wave overwrites what another has yet to read.
links: [https://github.com/ROCm/rocm-libraries/pull/5463]
tried_on: rocSOLVER 5.5.1, edited but not compiled; the anchors were also read in later revisions
changes:
  - edit:
      files: &jacobi [library/src/lapack/roclapack_syevj_heevj.hpp]
      pattern: '(while\(sweeps < max_sweeps.*\n +\{\n)( +)(?=// for each off-diagonal)'
      replace: '\1\2__syncthreads();\n\2'
      every: true
  # One statement, so that it may be the body of an `if`.
  - edit:
      files: &ldl [library/src/lapack/roclapack_sytf2.hpp, library/src/auxiliary/rocauxiliary_lasyf.hpp]
      pattern: &search '^( +)(iamax<MAX_THDS>\()'
      replace: '\1__syncthreads(), \2'
      every: true
  - edit:
      files: *ldl
      pattern: '^( +)// interchange rows and columns kp and kk'
      replace: '\1__syncthreads();\n\g<0>'
      every: true
  - edit: {files: [library/src/lapack/roclapack_sytrf.hpp], find: "ktemp = k + kb;", after: " __syncthreads();"}
checks:
  - {files: *jacobi, contains: '__syncthreads\(\);\n +// for each off-diagonal'}
  - {files: *ldl, lacks: *search}
