format: 2
name: cupy
title: CuPy
priority: 30
components: [cupy]
smoke: cupy
full_check: cupy/full
job_memory_gb: 2.5
disk_gb: 4
cpu_hours: 0.3
uses_compiler_cache: true
# These unpack into the same `cupy` folder.
rivals: [cupy-cuda102, cupy-cuda110, cupy-cuda111, cupy-cuda112, cupy-cuda113, cupy-cuda114,
         cupy-cuda115, cupy-cuda116, cupy-cuda117, cupy-cuda11x, cupy-cuda12x, cupy-cuda13x,
         cupy-rocm-4-3, cupy-rocm-5-0, cupy-rocm-7-0, amd-cupy, cupy-wheel]

releases:
  - version: 13.6.0
    rocm: [5.7-debian]
    python: ["3.9", "3.10", "3.11", "3.12", "3.13"]
    sources:
      cupy:
        pypi: cupy
        file: cupy-13.6.0.tar.gz
        sha256: 3cba30ae3dd32b5d5c6536e710cb98015227cd4ba83c46b3f1825a7ae55b6667

build:
  - libraries: [rocblas, hipblas, rocrand, hiprand, rocsparse, hipsparse, rocfft, hipfft, rocsolver,
                rccl, roctx, rocprim, hipcub, rocthrust, hiprtc]
    requirements: ["setuptools>=77", wheel, "Cython>=3,<3.2", "fastrlock>=0.5", "numpy>=1.22,<2.6"]
    env:
      CUPY_INSTALL_USE_HIP: "1"
      CUPY_NUM_BUILD_JOBS: "{{jobs}}"
      ROCM_HOME: "{{prefix}}"
      # setuptools appends CPPFLAGS to Python's own flags, so the optimisation level stays. Warnings
      # about generated code are noise, and with -MD ccache need not run the preprocessor.
      CPPFLAGS: -g0 -Wno-all -pipe -MD {{cpu_flags}}
      CCACHE_DEPEND: "1"
    steps:
      - name: Compile
        run: [python, -m, pip, wheel, --verbose, --no-deps, --no-build-isolation, -w, "{{out}}", .]
        progress: {pattern: "building .* extension", total: 62}
  # clang makes the same objects with this allocator, a little faster.
  - {when: {rocm: [5.7-debian]}, packages: [libmimalloc3], env: {LD_PRELOAD: libmimalloc.so.3}}

runtime:
  - requirements: ["numpy>=1.22,<2.6"]
    wheel_requirements: ["fastrlock>=0.5"]
    env: {ROCM_HOME: "{{prefix}}"}
    steps:
      - name: Import CuPy and compile a kernel
        file: cupy/check.py
        run: [python, "{{file}}", "{{gfx}}"]
