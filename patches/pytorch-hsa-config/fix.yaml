format: 2
title: Let PyTorch configure without hsa-runtime64's CMake file
component: pytorch
when: {rocm: ["3.5"]}
symptom: >-
  CMake cannot find hsa-runtime64-config.cmake, which is newer than ROCm 3.5. PyTorch looks for it only
  on behalf of later HIPs. A revision that does not ask for it stays as it is.
links: [https://github.com/pytorch/pytorch/blob/v1.13.1/cmake/public/LoadHIP.cmake]
tried_on: PyTorch 1.13.1's file, not 1.7.1's
changes:
  - edit:
      files: &file [cmake/public/LoadHIP.cmake]
      find: (hsa-runtime64 REQUIRED)
      replace: (hsa-runtime64 QUIET)
      unless: '\A(?![\s\S]*hsa-runtime64 REQUIRED)'
checks: [{files: *file, lacks: hsa-runtime64 REQUIRED}]
