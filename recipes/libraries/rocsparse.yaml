format: 2
name: rocsparse
extends: cmake
title: rocSPARSE
file: librocsparse.so
build:
  - libraries: [rocprim]
    packages: [gfortran]
    args: [-DBUILD_CLIENTS_SAMPLES=OFF]
  - {when: {rocm: [">=6"]}, libraries: [rocblas]}
  - when: {rocm_value: [tag], rocm: [">=3.5, <7.2"]}
    sources: {rocsparse: {git: "https://github.com/ROCm/rocSPARSE.git", ref: "{{values.tag}}"}}
  - when: {rocm: [">=7.2"]}
    sources:
      rocsparse: {git: "https://github.com/ROCm/rocm-libraries.git", ref: "{{values.tag}}", subfolder: projects/rocsparse}
