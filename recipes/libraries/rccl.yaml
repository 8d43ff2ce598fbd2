format: 1
name: rccl
extends: cmake
title: RCCL
file: librccl.so
disk_gb: 6
build:
  - when: {rocm: [">=3.5"]}
    sources: {rccl: {git: "https://github.com/ROCm/rccl.git", ref: "{{values.tag}}", submodules: true}}
    args: [-DBUILD_TESTS=OFF]
  # MSCCL serves only Instinct clusters, and takes most of the time.
  - {when: {rocm: [">=6"]}, args: [-DENABLE_MSCCLPP=OFF, -DENABLE_MSCCL_KERNEL=OFF]}
  - {when: {rocm: [">=7"]}, packages: [libfmt-dev]}
