format: 2
name: rocsolver
extends: cmake
title: rocSOLVER
file: librocsolver.so
disk_gb: 6
cpu_hours: 4
build:
  - libraries: [rocblas, rocprim]
  - {when: {version: [">=4.5"]}, packages: [libfmt-dev]}
  # Ubuntu 20.04's fmt satisfies CMake, but is older than the one that rocSOLVER's install.sh fetches.
  - when: {distro: [ubuntu], version: [">=4.5, <5.7"]}
    sources: {fmt: {git: "https://github.com/fmtlib/fmt.git", ref: "7.1.3"}}
    args: [-DROCSOLVER_EMBED_FMT=ON, -DCMAKE_CXX_FLAGS=-I/src/fmt/include]
  - {when: {version: [">=5.6"]}, libraries: [rocsparse]}
  - when: {rocm_value: [tag], rocm: [">=3.5, <7.2"]}
    sources: {rocsolver: {git: "https://github.com/ROCm/rocSOLVER.git", ref: "{{values.tag}}"}}
  - when: {rocm: [">=7.2"]}
    sources:
      rocsolver: {git: "https://github.com/ROCm/rocm-libraries.git", ref: "{{values.tag}}", subfolder: projects/rocsolver}
