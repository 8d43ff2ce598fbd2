# Libraries and variables are from LoadHIP.cmake of 1.13.1, 2.3.1, 2.5.1, 2.6.0 and 2.9.1, and from
# setup.py of 1.13.1 and 2.6.0 and of their torchvisions. Inferred: 1.7.1's CMake files, 2.9's
# USE_ROCM_CK_* and USE_FBGEMM_GENAI, and that the old tags' submodules can still be fetched.
# Sources are named by tag, since the commit that a stock wheel reports is not always its tag's.
format: 2
name: pytorch
title: PyTorch
aliases: [torch]
priority: 20
components: [pytorch, torchvision]
# Where it is not built, pip would take the CUDA wheel, which accepts our torch and cannot load.
rivals: [torchaudio]
smoke: pytorch
full_check: pytorch/full
job_memory_gb: 4
disk_gb: 35
cpu_hours: 12
uses_compiler_cache: true

releases:
  - version: 1.7.1
    rocm: [3.5.1]
    python: ["3.6", "3.7", "3.8", "3.9"]
    values: {vision: 0.8.2}
    sources: &sources
      pytorch: {git: "https://github.com/pytorch/pytorch.git", ref: "v{{version}}", submodules: true}
      torchvision: {git: "https://github.com/pytorch/vision.git", ref: "v{{values.vision}}"}
  - version: 1.13.1
    rocm: [5.2.3]
    python: ["3.7", "3.8", "3.9", "3.10"]
    values: {vision: 0.14.1}
    sources: *sources
  - version: 2.3.1
    rocm: [5.7.1]
    python: ["3.8", "3.9", "3.10", "3.11", "3.12"]
    values: {vision: 0.18.1}
    sources: *sources
  - version: 2.5.1
    rocm: [6.2.4]
    python: ["3.9", "3.10", "3.11", "3.12"]
    values: {vision: 0.20.1}
    sources: *sources
  - version: 2.6.0
    rocm: [6.4.4]
    python: ["3.9", "3.10", "3.11", "3.12", "3.13"]
    inferred: AMD builds its fork of 2.6 on ROCm 6.4; this is upstream's tag, which was made for 6.2.
    values: {vision: 0.21.0}
    sources: *sources
  - version: 2.9.1
    rocm: [7.0.2, 7.1.1, 7.2.4]
    python: ["3.10", "3.11", "3.12", "3.13", "3.14"]
    values: {vision: 0.24.1}
    sources: *sources

# AMD's releases run on Ubuntu. pytorch_debian.yaml has what Debian's ROCm needs in their place.
build:
  - packages: [ccache, ninja-build]
    requirements: [packaging, pyyaml, requests, typing-extensions, wheel]
    env:
      USE_ROCM: "1"
      USE_CUDA: "0"
      PYTORCH_ROCM_ARCH: "{{gfx_semicolons}}"
      CFLAGS: "{{cpu_flags}}"
      CXXFLAGS: "{{cpu_flags}}"
      MAX_JOBS: "{{jobs}}"
      BLAS: OpenBLAS
      BUILD_TEST: "0"
      USE_MPI: "0"
      # It would download a package of its own, bypassing any mirror.
      USE_NNPACK: "0"
      USE_NCCL: "0"
      USE_RCCL: "0"
  # The libraries are those that each release's cmake/public/LoadHIP.cmake requires.
  - when: {except_rocm: [5.7-debian]}
    libraries: [miopen, rocblas, rocrand, hiprand, rocfft, rocsparse, hipsparse, rocprim, hipcub,
                rocthrust, roctracer, roctx, hiprtc]
    packages: [git]
    requirements: [astunparse, six]
    env:
      # Gloo is linked in, and has a list of its own.
      GLOO_ROCM_ARCH: "{{gfx_semicolons}}"
      PYTORCH_BUILD_VERSION: "{{version}}"
      PYTORCH_BUILD_NUMBER: "1"
      CMAKE_PREFIX_PATH: "{{prefix}}"
      LIBRARY_PATH: "{{prefix}}/lib"
    steps:
      - &hipify {name: Rewrite CUDA as HIP, run: [python, tools/amd_build/build_amd.py]}
      - &configure {name: Configure, run: [python, setup.py, build, --cmake-only]}
      # Where CMake misses HIP it only turns ROCm off, and hours go into a wheel for the CPU.
      - {name: Check that HIP was found, run: [grep, --count, libtorch_hip.so, build/build.ninja]}
      - &compile {name: Compile, run: [python, setup.py, bdist_wheel, --dist-dir, "{{out}}"]}
    shard_steps:
      - *hipify
      - *configure
      - {name: Compile a share, file: pytorch/shard.sh, run: [bash, "{{file}}", "{{shard}}", "{{jobs}}"]}
  # As in Schaka/rocm-gfx803: a single card does not need it, and it is one more thing that can fail.
  - {when: {rocm: [">=6"], gfx: [gfx803]}, env: {USE_DISTRIBUTED: "0"}}
  # Only the cards that come in clusters get RCCL. The others have Gloo, and save its rebuild.
  - when: {except_rocm: [5.7-debian], version: [">=1.13"], gfx: [gfx906, gfx908, gfx90a, "gfx9[45]?"]}
    libraries: [rccl]
    env: {USE_DISTRIBUTED: "1", USE_NCCL: "1", USE_RCCL: "1"}
  - when: {version: ["<1.13"]}
    # It links RCCL even where it does not use it (pytorch/pytorch#75547).
    libraries: [rccl]
    packages: [libopenblas-dev]
    requirements: [future, 'dataclasses; python_version < "3.7"']
  - {when: {version: [">=1.13"]}, libraries: [hipfft], packages: [libopenblas-openmp-dev]}
  # setuptools 59.6 hides the distutils.version that these use.
  - when: {version: ["<2"]}
    requirements: [cmake==3.22.6, setuptools==59.5.0]
    env: {HIP_PATH: "{{prefix}}/hip"}
  # torchvision's setup.py needs pkg_resources. The fused attention kernels are only for a few cards.
  - when: {version: [">=2"]}
    libraries: [hipblas, rocsolver]
    requirements: [cmake==3.31.6, "setuptools>=70.1,<80"]
    env: {USE_FLASH_ATTENTION: "0", USE_MEM_EFF_ATTENTION: "0"}
  - {when: {except_rocm: [5.7-debian], version: [">=2"]}, libraries: [hipblaslt, hipsolver]}
  - {when: {version: [">=2.8"]}, libraries: [rocm-smi]}
  - when: {version: [">=2.9"]}
    env: {USE_ROCM_CK_GEMM: "0", USE_ROCM_CK_SDPA: "0", USE_FBGEMM_GENAI: "0"}
  - &numpy1 {when: {version: ["<2"]}, requirements: ["numpy<1.24"]}
  - &numpy126 {when: {version: ["2.3"]}, requirements: ["numpy<2"]}
  - &numpy2 {when: {version: [">=2.4"]}, requirements: ["numpy<3"]}

  - {component: torchvision, when: {distro: [ubuntu]}, packages: [libjpeg-turbo8-dev]}
  - component: torchvision
    packages: [libpng-dev]
    env:
      # Without a GPU in the machine, it would leave out its GPU operators.
      FORCE_CUDA: "1"
      BUILD_VERSION: "{{values.vision}}"
      PYTORCH_VERSION: "{{version}}"
      TORCHVISION_USE_FFMPEG: "0"
      TORCHVISION_USE_NVJPEG: "0"
      TORCHVISION_USE_VIDEO_CODEC: "0"
    steps: [*compile]

runtime:
  - packages: [libgomp1]
    steps: [{name: Import PyTorch and torchvision, file: pytorch/check.py, run: [python, "{{file}}"]}]
  - {when: {version: ["<1.13"]}, packages: [libopenblas-base], requirements: ["pillow<10"]}
  - {when: {version: [">=1.13"]}, packages: [libopenblas0-openmp]}
  - {when: {distro: [ubuntu]}, packages: [libjpeg-turbo8]}
  - {when: {distro: [ubuntu], rocm: ["<7"]}, packages: [libpng16-16]}
  - {when: {distro: [ubuntu], rocm: [">=7"]}, packages: [libpng16-16t64]}
  - wheel_requirements: [numpy, pillow, requests, typing-extensions]
  - {when: {version: ["<1.13"]}, wheel_requirements: ['dataclasses; python_version < "3.7"']}
  - {when: {version: [">=2"]}, wheel_requirements: [filelock, fsspec, jinja2, networkx, setuptools, sympy]}
  - {when: {version: ["2.5", "2.6"], python: [">=3.9"]}, wheel_requirements: [sympy==1.13.1]}
  - *numpy1
  - *numpy126
  - *numpy2

warnings:
  - when: {except_rocm: [5.7-debian], rocm: [">=5.3, <6"], gfx: [gfx900, gfx906]}
    text: >-
      On this ROCm, PyTorch's kernels need PCIe atomics. In a slot without them they fail with
      "hostcall not supported" (pytorch/pytorch#103973); ROCm 5.2 does not.
  - when: {rocm: [">=7"], gfx: [gfx803]}
    text: >-
      With this ROCm's compiler, TensorTopK.hip alone is reported to take hours and up to 40 GB of
      memory for gfx803. Add swap, or compile that file with -O1 through --patch.
  - when: {rocm: ["6"], gfx: [gfx803]}
    text: >-
      The builds that are known to run on this card (Schaka/rocm-gfx803, robertrosenbusch/gfx803_rocm)
      use AMD's fork, without rocFFT, rocRAND, rocSOLVER and rocSPARSE. This one uses
      upstream's tag and rebuilds those four, which adds hours and may fail.
