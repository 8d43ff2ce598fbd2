format: 2
name: rocrand
extends: cmake
title: rocRAND
file: librocrand.so
disk_gb: 1
cpu_hours: 0.03
build:
  - args: [-DBUILD_TEST=OFF]
  - when: {rocm: [5.7-debian]}
    args: [-DBUILD_HIPRAND=OFF]
  # From 5.1 to 5.7 hipRAND is a submodule. It holds no GPU code, so AMD's stays.
  - {when: {except_rocm: [5.7-debian], rocm: [">=5.1, <6"]}, args: [-DBUILD_HIPRAND=OFF]}
  - when: {rocm_value: [tag], rocm: [">=3.5, <7.2"]}
    sources: {rocrand: {git: "https://github.com/ROCm/rocRAND.git", ref: "{{values.tag}}", submodules: true}}
  - when: {rocm: [">=7.2"]}
    sources:
      rocrand: {git: "https://github.com/ROCm/rocm-libraries.git", ref: "{{values.tag}}", subfolder: projects/rocrand}
