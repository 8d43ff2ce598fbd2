# The tools and flags that `cmake` and `ctest` share.
format: 2
name: cmake-tools
abstract: true
job_memory_gb: 2
disk_gb: 1
cpu_hours: 0.05
uses_compiler_cache: true
build:
  - packages: [g++, make]
    # CMake refuses hipcc, and does not find clang by itself.
    env: {HIPCXX: "{{values.hip_compiler}}"}
    args:
      - --no-warn-unused-cli
      - -DCMAKE_BUILD_TYPE=Release
      - -DCMAKE_HIP_ARCHITECTURES={{gfx_semicolons}}
      # For projects that link hip::device instead.
      - -DGPU_TARGETS={{gfx_semicolons}}
      - -DCMAKE_C_FLAGS_INIT={{cpu_flags}}
      - -DCMAKE_CXX_FLAGS_INIT={{cpu_flags}}
      - -DCMAKE_PREFIX_PATH={{prefix}}
      - -DCMAKE_INSTALL_PREFIX={{programs}}
      - -DCMAKE_INSTALL_LIBDIR=lib
  - {when: {distro: [debian]}, packages: [cmake], env: {CMAKE_HIP_COMPILER_LAUNCHER: ccache}}
  # The HIP language needs CMake 3.21, which Ubuntu has only from 22.04.
  - {when: {distro: [ubuntu]}, requirements: [cmake==3.27.9]}
