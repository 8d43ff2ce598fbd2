# PyTorch on Debian's own ROCm and sources. docs/status.md says what has been compiled.
format: 2
name: pytorch
extends: pytorch
components: [torchaudio]
component_when: {torchaudio: &debian {rocm: [5.7-debian]}}

releases:
  - version: 2.6.0
    rocm: [5.7-debian]
    python: ["3.13"]
    measured: {disk_gb: 20, cpu_hours: 2.2}
    # CuPy, which takes minutes, comes before it on this ROCm.
    priority: 40
    values:
      vision: 0.21.0
      # What a HIP extension is compiled with, for `extend --dev`.
      dev_packages: >-
        hipcc libfmt-dev libhipblas-dev libhipsolver-dev libhipsparse-dev librocthrust-dev
        ninja-build pybind11-dev
    sources:
      pytorch:
        apt: pytorch
        file: pytorch_2.6.0+dfsg.orig.tar.xz
        sha256: 099a9601bc40d67656e75735c44abedb0fbe92d08817852ab7472eebb7e6ddff
        packaging:
          file: pytorch_2.6.0+dfsg-7.debian.tar.xz
          sha256: 3290d4e5168b6e44191882213f61ad41c134a912fe11a44364c2e74f81f68af0
      torchvision:
        apt: pytorch-vision
        file: pytorch-vision_0.21.0.orig.tar.gz
        sha256: 0a4a967bbb7f9810f792cd0289a07fb98c8fb5d1303fae8b63e3a6b05d720058
      torchaudio:
        apt: pytorch-audio
        file: pytorch-audio_2.6.0.orig.tar.gz
        sha256: 3335d8fcf58c26acf3c628d751103b59226e01c91847ce56efb2a4e7ae8351ef

build:
  - when: *debian
    # CuPy's list, RCCL included, so that the two share 7 GB of layers.
    libraries: [rocblas, hipblas, rocrand, hiprand, rocsparse, hipsparse, rocfft, hipfft, rocsolver,
                rccl, roctx, rocprim, hipcub, rocthrust, hiprtc]
    # The fix pytorch-own-layers compiles these.
    sources:
      pytorch-layers: {path: pytorch/layers}
      layers-interface: {path: "rocmbuild:kernels/layers", only: [layers.h]}
    packages:
      # The CPU half, which must be of exactly the revision above.
      - libtorch2.6=2.6.0+dfsg-7
      - flatbuffers-compiler-dev
      - libcpp-httplib-dev
      - libcpuinfo-dev
      - libeigen3-dev
      - libflatbuffers-dev
      - libfmt-dev
      - libfp16-dev
      - libfxdiv-dev
      - libhipsolver-dev
      - libmimalloc3
      - libnuma-dev
      - libonnx-dev
      - libprotobuf-dev
      - libpsimd-dev
      - libpthreadpool-dev
      - libsleef-dev
      - libzstd-dev
      - nlohmann-json3-dev
      - patchelf
      - protobuf-compiler
      - pybind11-dev
      - zlib1g-dev
    env:
      ROCM_PATH: "{{prefix}}"
      ROCM_SOURCE_DIR: "{{prefix}}"
      # With ROCM_PATH set, clang no longer finds them by itself.
      HIP_DEVICE_LIB_PATH: /usr/lib/llvm-17/lib/clang/17/amdgcn/bitcode
      CC: /usr/bin/clang-17
      CXX: /usr/bin/clang++-17
      CCACHE_PREFIX: /usr/local/bin/precompile
      # A miss then takes its list of headers from the compile, and runs no preprocessor.
      CCACHE_DEPEND: "1"
      # clang makes the same objects with this allocator, a little faster.
      LD_PRELOAD: libmimalloc.so.3
      USE_SYSTEM_LIBS: "1"
      ONNX_NAMESPACE: onnx
      USE_DISTRIBUTED: "0"
      USE_MAGMA: "0"
      USE_XPU: "0"
      # These serve only the CPU half, which is not compiled.
      USE_FBGEMM: "0"
      USE_ITT: "0"
      USE_KINETO: "0"
      USE_MKLDNN: "0"
      USE_OPENMP: "0"
      USE_PYTORCH_QNNPACK: "0"
      USE_VALGRIND: "0"
      USE_XNNPACK: "0"
    steps:
      - &launcher
        name: Install the launcher for precompiled headers
        file: pytorch/precompile.py
        run: [install, "{{file}}", /usr/local/bin/precompile]
      - &passes
        name: Install the launcher for HIP files
        file: pytorch/compile_passes.py
        run: [install, "{{file}}", /usr/local/bin/compile-passes]
      - &regenerate
        name: Regenerate a header for Debian's FlatBuffers
        run: [flatc, --cpp, --gen-mutable, --scoped-enums, -o, torch/csrc/jit/serialization,
              torch/csrc/jit/serialization/mobile_bytecode.fbs]
      - &hipify {name: Rewrite CUDA as HIP, run: [python, tools/amd_build/build_amd.py]}
      - &configure {name: Configure, run: [python, setup.py, build, --cmake-only]}
      - {name: Check that HIP was found, run: [grep, --count, libtorch_hip.so, build/build.ninja]}
      # The shorter part, and the one where a patch is likeliest to fail.
      - {name: Compile the host code, run: [ninja, -C, build, -j, "{{jobs}}", host_code]}
      - &compile {name: Compile, run: [python, setup.py, bdist_wheel, --dist-dir, "{{out}}"]}
    shard_steps:
      - *launcher
      - *passes
      - *regenerate
      - *hipify
      - *configure
      - {name: Compile a share, file: pytorch/shard.sh, run: [bash, "{{file}}", "{{shard}}", "{{jobs}}"]}
  - component: torchvision
    when: *debian
    packages: [libjpeg62-turbo-dev]
    # GCC, which users' own extensions get too. Found on the path, it goes through ccache.
    env: {CC: gcc, CXX: g++}
  - component: torchaudio
    env:
      BUILD_VERSION: "{{version}}"
      CMAKE_BUILD_PARALLEL_LEVEL: "{{jobs}}"
      # It has no kernels for ROCm. Its transforms reach the GPU through PyTorch's operators.
      USE_ROCM: "0"
      # Each would download a package of its own, bypassing any mirror.
      BUILD_SOX: "0"
      USE_FFMPEG: "0"
    steps: [*compile]

runtime:
  - when: *debian
    # What libtorch2.6 depends on. The wheel holds its two libraries.
    packages: [libcpp-httplib0.18, libcpuinfo0, libdnnl3.6, libfmt10, libgloo0, libnuma1, libonnx1t64,
               libopenmpi40, libprotobuf32t64, libpthreadpool0, libsleef3, libtensorpipe0,
               libvulkan1, libxnnpack0.20241108, libz3-4]
  - when: *debian
    libraries: [layers]
    packages: [libhipsolver0, libjpeg62-turbo, libpng16-16t64]
    # torchaudio reads and writes files with it.
    requirements: [soundfile]

warnings:
  - when: *debian
    text: >-
      The CPU half (libtorch_cpu, libc10) is Debian's binary from libtorch2.6 2.6.0+dfsg-7, which
      --patch, --source and --cpu-level do not change. The GPU half and the binding are compiled.
  - when: *debian
    text: >-
      Debian has no MIOpen or hipBLASLt. Convolutions and fused attention use rocmbuild's own
      kernels, and attention with dropout keeps all its scores. torch.distributed is left out.
