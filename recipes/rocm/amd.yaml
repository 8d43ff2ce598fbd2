# What all of AMD's releases share. docs/rocm-releases.md names the sources of these facts.
format: 1
name: amd
abstract: true
title: AMD's ROCm
prefix: /opt/rocm-{{rocm}}
repositories:
  - url: https://repo.radeon.com/rocm/apt/{{values.directory}}
    suite: "{{values.suite}}"
    key: https://repo.radeon.com/rocm/rocm.gpg.key
    fingerprint: ca8bb4727a47b4d09b4ee8969386b48a1a693c5c
    pin: release o=repo.radeon.com
libraries:
  miopen: {packages: [miopen-hip]}
  rocblas: {packages: [rocblas]}
  hipblas: {packages: [hipblas]}
  rocrand: {packages: [rocrand]}
  hiprand: {}
  rocsparse: {packages: [rocsparse]}
  hipsparse: {packages: [hipsparse]}
  rocfft: {packages: [rocfft]}
  rccl: {packages: [rccl]}
  rocprim: {}
  hipcub: {}
  rocthrust: {}
  roctracer: {}
  roctx: {}
  hiprtc: {}
runtime:
  - packages: [kmod, libelf1, libnuma1, rocminfo]
    env: {ROCM_PATH: "{{prefix}}"}
build:
  - packages: [build-essential, rocm-dev, libelf-dev, libnuma-dev, file]
slim:
  roots: ["{{prefix}}"]
