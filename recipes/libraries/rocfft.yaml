format: 2
name: rocfft
extends: cmake
title: rocFFT
file: librocfft.so
disk_gb: 6
cpu_hours: 2
build:
  # The others download SQLite while they configure; from 7.1 Ubuntu's may be too old for them.
  - {when: {rocm: [">=5.7, <7.1"]}, packages: [libsqlite3-dev], args: [-DSQLITE_USE_SYSTEM_PACKAGE=ON]}
  # The cache only saves a first compile.
  - {when: {rocm: [">=5.7"]}, args: [-DROCFFT_KERNEL_CACHE_ENABLE=OFF]}
  - when: {rocm: [">=3.5, <7.2"]}
    sources: {rocfft: {git: "https://github.com/ROCm/rocFFT.git", ref: "{{values.tag}}"}}
  - when: {rocm: [">=7.2"]}
    sources:
      rocfft: {git: "https://github.com/ROCm/rocm-libraries.git", ref: "{{values.tag}}", subfolder: projects/rocfft}
