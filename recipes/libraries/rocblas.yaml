# The options are those of rocBLAS's CMakeLists.txt (5.5.1, 6.4.4, 7.1) and of Spack's package.
# Tensile's commits are from its tensile_tag.txt.
format: 2
name: rocblas
extends: cmake
title: rocBLAS
file: librocblas.so
disk_gb: 20
cpu_hours: 6
replaces: [lib/rocblas/library, rocblas/lib/library, lib/library]
build:
  # Tensile is installed into an environment of its own, which sees the system's packages. Old
  # pips cannot install today's PyYAML.
  - packages: [gfortran, libmsgpack-dev, procps, python3-msgpack, python3-setuptools, python3-venv,
               python3-wheel, python3-yaml, zlib1g-dev]
    # But its scripts are run with the first Python on the path, which is ours.
    requirements: [filelock, joblib, msgpack, pyyaml, rich]
    args:
      - -DTensile_TEST_LOCAL_PATH=/src/tensile
      - -DTensile_LOGIC=asm_full
      - -DTensile_CPU_THREADS={{jobs}}
      - -DRUN_HEADER_TESTING=OFF
  - {when: {rocm: ["<5.5"]}, args: [-DTensile_CODE_OBJECT_VERSION=V3, -DTensile_COMPILER=hipcc]}
  # Ubuntu 18.04's msgpack is older than Tensile needs.
  - {when: {rocm: [">=3.7, <4.3"]}, args: [-DTensile_LIBRARY_FORMAT=yaml]}
  - {when: {rocm: [">=4.3"]}, args: [-DTensile_LIBRARY_FORMAT=msgpack]}
  - {when: {rocm: [">=6.3"]}, args: [-DBUILD_WITH_HIPBLASLT=OFF]}
  - {when: {rocm: [">=6.4"]}, env: {CXX: "{{prefix}}/bin/amdclang++"}}
  # Here Tensile takes one target or all, and reads YAML with LLVM.
  - {when: {rocm: ["<4.3"]}, packages: [llvm-6.0-dev], args: [-DTensile_ARCHITECTURE=gfx803]}
  - {when: {rocm: ["<4.3"], gfx: ["gfx9*"]}, args: [-DTensile_ARCHITECTURE=all]}
  - when: {rocm: [">=3.5, <7.2"]}
    sources: {rocblas: {git: "https://github.com/ROCm/rocBLAS.git", ref: "{{values.tag}}"}}
  - when: {rocm: [">=7.2"]}
    sources:
      rocblas: {git: "https://github.com/ROCm/rocm-libraries.git", ref: "{{values.tag}}", subfolder: projects/rocblas}
      tensile: {git: "https://github.com/ROCm/rocm-libraries.git", ref: "{{values.tag}}", subfolder: shared/tensile}
  - when: {rocm: [">=3.5, <6", "6.4"]}
    sources: {tensile: {git: &tensile "https://github.com/ROCm/Tensile.git", commit: "{{values.tensile}}"}}
  - when: {rocm: [">=6, <6.4"]}
    sources: {tensile: {git: *tensile, ref: "{{lookup}}", lookup: {file: rocblas/tensile_tag.txt}}}
  - when: {rocm: [">=7, <7.2"]}
    sources: {tensile: {git: *tensile, ref: "{{values.tag}}"}}

refusals:
  - when: {gfx: ["gfx90[249c]", gfx1013, "gfx103[1-6]"]}
    text: Tensile makes no kernels for this GPU itself; without --native the card runs a sibling's.
  - when: {rocm: ["<7.2"], gfx: [gfx1103]}
    text: Tensile is not known to make kernels for gfx1103 before ROCm 7.2.

warnings:
  - when: {rocm: ["<5.1"]}
    text: On this ROCm, Tensile uses every core whatever --jobs says, so add swap if memory is short.
  - when: {rocm: [">=6, <6.2"], gfx: ["gfx101*"]}
    text: >-
      One user reports that the fix tensile-fallback no longer helps on ROCm 6.0
      (ROCm/Tensile#1936). ROCm 6.2 does not need it.
