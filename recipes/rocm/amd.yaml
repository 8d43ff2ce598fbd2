# What all of AMD's releases share. The facts of this file and of those that extend it are from:
# - repository lines, key and pin: PyTorch's .ci/docker/common/install_rocm.sh, ROCm/ROCm-docker, and
#   published Dockerfiles and apt logs; for 7.2, ROCm/ROCm's tools/rocm-build/rocm-7.2.1.xml
# - package names up to 3.9: ROCm/pytorch#581, xuhuisheng/rocm-build and
#   Grench6/RX580-rocM-tensorflow-ubuntu20.4-guide
# - the amdgpu/ directories, and package names from 5.0 to 6.0: the AUR's opencl-amd and opencl-amd-dev
# - package names from 6.4: package-manager-integration.rst in ROCm/rocm-install-on-linux
# - when MIOpen runs the compiler: miopen/config.h in AMD's tensorflow-rocm wheels
# - targets: the libraries' defaults, ROCm/ROCm's tools/rocm-build/, ROCm/AMDMIGraphX#3517 and
#   ROCm/rocBLAS#1331
# Inferred: that AMD still serves the directories before 5.3, Ubuntu's package names, and which
# packages depend on which.
format: 2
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
values: {directory: "{{rocm}}", tag: "rocm-{{rocm}}", hip_compiler: "/opt/rocm/llvm/bin/clang++"}
targets: [gfx900, gfx906]

libraries:
  miopen:
    packages: [miopen-hip]
    needs: [rocblas]
    not_rebuilt: it compiles its kernels for the card at run time, so AMD's copy serves every card
  rocblas: {packages: [rocblas]}
  hipblas: {packages: [hipblas], needs: [rocblas]}
  rocrand: {packages: [rocrand]}
  hiprand: {needs: [rocrand]}
  rocsparse: {packages: [rocsparse]}
  hipsparse: {packages: [hipsparse], needs: [rocsparse]}
  rocfft: {packages: [rocfft]}
  rccl: {packages: [rccl]}
  roctracer: {}
  roctx: {needs: [roctracer]}
  # MIOpen compiles its kernels at run time, so every image has what hipRTC needs.
  hiprtc: {}

runtime:
  - packages: [kmod, libelf1, libnuma1, rocminfo]
    env: {ROCM_PATH: "{{prefix}}"}
    steps:
      - &settle {name: Register ROCm, file: amd/settle.sh, run: [bash, "{{file}}", "{{prefix}}", "{{rocm}}"]}
  # The smoke test skips these known cases, which only 5.7-debian's compiler is fixed for.
  - env:
      ROCMBUILD_SMOKE_UNFIXED: >-
        wide-product 24-bit-product unsigned-quotient least-quotient float-quotient array-store
        pair-constant zero-sign select-zero cache-order half2-members dynamic-lds flat-lds
        host-atomics indexed-byte half-product high-byte or-ones

build:
  - packages: [build-essential, file, libelf-dev, libnuma-dev, pkg-config, rocm-dev]
    steps: [*settle]
  # For the fix hsakmt-queue-buffers.
  - {when: {rocm: ["<5.2"]}, packages: [binutils, gcc, libc6-dev, patchelf]}

preflight:
  program:
    name: Compile a small HIP program
    file: preflight.cpp
    run: [hipcc, -O2, "{{file}}", -o, "{{out}}/preflight"]

slim:
  roots: ["{{prefix}}"]
  drop: [bin/hipify-clang, bin/rocgdb, hip/docs, hip/samples, "llvm/lib/lib*.a", llvm/include]

wrong_results:
  # Up to 5.1 the fixes amd-compiler-clamp and tensorflow-llvm-clamp prevent it.
  - when: {rocm: [">=5.2, <7"], gfx: [gfx803]}
    text: >-
      This ROCm's compiler drops the clamp of saturating subtractions for gfx803, which breaks sorts
      among other things.

refusals:
  - when: {rocm: [">=7"], gfx: [gfx803]}
    text: >-
      ROCm 7's runtime rejects the doorbells of gfx803 cards, so it finds no GPU; no rebuild of a
      library helps.
  - when: {rocm: ["<4.3"], gfx: ["gfx1*"]}
    text: Before ROCm 4.3, Tensile cannot make rocBLAS's kernels for any Navi card.
