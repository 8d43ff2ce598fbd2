# From 5.7, on Ubuntu 22.04 unless a release says otherwise.
format: 2
name: amd-5.7
extends: amd-5
abstract: true
base: {image: "ubuntu:22.04", python: "3.10"}
values: {suite: jammy, ubuntu: jammy, companion: "amdgpu/{{rocm}}"}
disk_gb: 45
targets: [gfx1032, gfx1033, gfx1034, gfx1035, gfx1036, gfx1100, gfx1101, gfx1102, gfx1103]
libraries:
  rocblas: &held {targets: [gfx908, gfx90a, gfx1030, gfx1100, gfx1101, gfx1102], inferred: true}
  rocrand: *held
  rocsparse: *held
  rocfft: *held
  rocsolver: *held
  rccl: *held
  miopen:
    never_launched: >-
      it offers its precompiled kernels only to the GPUs that they are for, and compiles all others
      at run time.
  hipblaslt:
    packages: [hipblaslt]
    dev_packages: [hipblaslt-dev]
    needs: [hipblas]
    never_launched: on a GPU that it lacks, the frameworks use rocBLAS instead.
  hipsolver: {packages: [hipsolver], dev_packages: [hipsolver-dev], needs: [rocsparse]}
  roctracer: {packages: [roctracer], dev_packages: [roctracer-dev]}
# ccache supports HIP from 4.2, which Ubuntu has from 22.04. clang and clang++ are links that it can
# replace, as in PyTorch's .ci/docker/common/install_cache.sh.
compiler_cache:
  - packages: [ccache]
    steps: [{name: Cache GPU code, run: [cache-clang, "{{prefix}}/bin/hipcc", "{{prefix}}/llvm/bin"]}]
# MIOpen now compiles in its own process. XLA still runs the linker.
slim: {drop: [llvm/bin], keep: [llvm/bin/lld, llvm/bin/ld.lld]}
