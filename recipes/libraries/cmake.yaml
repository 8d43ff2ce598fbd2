# How ROCm's libraries are built. Each adds its own `args`, which are from its CMakeLists.txt (5.4 to
# 6.4), Gentoo's ebuilds and rocSOLVER's install.sh. Inferred: the options before 5.4 and from 7.0,
# and that each library has each release's tag.
format: 2
name: cmake
abstract: true
job_memory_gb: 4
disk_gb: 3
uses_compiler_cache: true
build:
  # They ask for git even where they download nothing.
  - packages: [git, ninja-build, make, rocm-cmake]
    env: {CXX: "{{prefix}}/bin/hipcc", DESTDIR: "{{out}}"}
    args:
      - -DCMAKE_BUILD_TYPE=Release
      - -DCMAKE_INSTALL_PREFIX={{prefix}}
      - -DCMAKE_PREFIX_PATH={{prefix}}
      # Always named: hip-config.cmake would cache a list of its own.
      - -DAMDGPU_TARGETS={{gfx_semicolons}}
      - -DGPU_TARGETS={{gfx_semicolons}}
    steps:
      - {name: Configure, run: [cmake, -S, ., -B, build, -G, Ninja, "{{args}}"]}
      - {name: Compile, run: [cmake, --build, build, --parallel, "{{jobs}}", --target, install]}
  - when: {rocm: [5.7-debian]}
    packages: [cmake]
    args:
      - -DCMAKE_INSTALL_LIBDIR=lib/x86_64-linux-gnu
      - -DBUILD_FILE_REORG_BACKWARD_COMPATIBILITY=OFF
      - -DROCM_SYMLINK_LIBS=OFF
  - when: {rocm_value: [suffix], rocm: [">=3.5"]}
    # rocm-cmake ends each file's name with this number, so the rebuilt files take the place of
    # AMD's, rocFFT's device libraries among them.
    env: {ROCM_LIBPATCH_VERSION: "{{values.suffix}}"}
    args: ["-DROCM_PATH={{prefix}}", -DCMAKE_INSTALL_LIBDIR=lib]
  # Ubuntu 18.04's CMake is too old, 3.21 misidentifies hipcc, and 4 refuses these sources.
  - {when: {rocm: [">=3.5, <5.7"]}, requirements: [cmake==3.16.8]}
  - {when: {except_rocm: [5.7-debian], rocm: [">=5.7"]}, requirements: [cmake==3.27.9]}
  # rocBLAS and rocSPARSE enable Fortran, which Ubuntu 18.04's Ninja cannot build.
  - {when: {rocm: [">=3.5, <5"]}, requirements: [ninja==1.10.2.4]}
