format: 2
title: Compile PyTorch 2.6 with Debian's HIP 5.7 and hipBLAS 5.5
component: pytorch
when: {rocm: [5.7-debian], version: ["2.6"]}
symptom: >-
  CMake finds neither HIP, hipRTC nor ROCm's version, which Debian keeps elsewhere. Then the matrix
  products and the device properties fail to compile, as they are written for ROCm 6.
links: [https://github.com/pytorch/pytorch/blob/v2.6.0/cmake/public/LoadHIP.cmake]
tried_on: Debian's PyTorch 2.6.0+dfsg-7
changes:
  - diff: find-hip.patch
  - diff: hipblas.patch
  - diff: no-uuid.patch
