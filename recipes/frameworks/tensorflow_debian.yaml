# TensorFlow on Debian's own ROCm: AMD's host code, with GPU code that is compiled here.
# See docs/frameworks.md.
format: 2
name: tensorflow
extends: tensorflow

releases:
  - version: 2.14.0
    rocm: [5.7-debian]
    python: ["3.11"]
    # The disk is estimated.
    measured: {disk_gb: 20, cpu_hours: 1.05}
    sources:
      tensorflow:
        apt: tensorflow
        file: tensorflow_2.14.1+dfsg.orig.tar.xz
        # Debian has it only in its moving suites. Its snapshots keep every file, by SHA-1.
        fallback_url: https://snapshot.debian.org/file/94bfee3774ef7729528c554e484870df42508e32
        sha256: 9dfff0627def4e999f66a80d0fb57fd0651d12d525dcd67d6c24f1e9bca72b93
      amd-wheel:
        pypi: tensorflow-rocm
        file: tensorflow_rocm-2.14.0.600-cp311-cp311-manylinux2014_x86_64.whl
        sha256: c9f3e6f81ea916d8a7481a3d59240867b36ead2ff5474e5ba233b2b598baf7fe
      retarget: {path: tensorflow_debian}

build:
  - when: &debian {rocm: [5.7-debian]}
    # CuPy's list, so that the two share 7 GB of layers.
    libraries: [rocblas, hipblas, rocrand, hiprand, rocsparse, hipsparse, rocfft, hipfft, rocsolver,
                rccl, roctx, rocprim, hipcub, rocthrust, hiprtc]
    packages: [libhipsolver-dev, libmimalloc3, llvm-17-dev]
    requirements: [msgspec]
    env:
      PYTHONPATH: /src/retarget
      CCACHE_DEPEND: "1"
      # clang makes the same objects with this allocator, a little sooner.
      LD_PRELOAD: libmimalloc.so.3
    steps:
      - &list {name: List the wheel's GPU code, run: [python, -m, retarget, list, "--gfx={{gfx}}"]}
      - {name: Adapt the wheel to Debian's ROCm, run: [python, -m, retarget, adapt]}
      - name: Generate the element-wise kernels
        run: [python, -m, retarget, generate, "--gfx={{gfx}}", "--jobs={{jobs}}"]
      - name: Compile the device files
        run: [python, -m, retarget, compile, "--gfx={{gfx}}", "--jobs={{jobs}}"]
      - name: Replace AMD's GPU code, and compare ours with what the host code launches
        run: [python, -m, retarget, graft, "--gfx={{gfx}}"]
      - {name: Pack the wheel, run: [python, -m, retarget, pack, "--version={{version}}", "--out={{out}}"]}
    shard_steps:
      - *list
      - name: Compile a share
        run: [python, -m, retarget, compile, "--gfx={{gfx}}", "--jobs={{jobs}}", "--shard={{shard}}"]

runtime:
  - when: *debian
    libraries: [kernels]
    # XLA links each kernel that it compiles.
    packages: [libhipsolver0, lld-17]
    steps:
      - {name: Open ROCm as TensorFlow does, file: tensorflow_debian/check.py, run: [python, "{{file}}"]}

warnings:
  - when: *debian
    text: >-
      The host half is AMD's binary from tensorflow-rocm 2.14.0.600, which needs AVX, and which
      --patch, --source and --cpu-level do not change. All of its GPU code is erased and compiled
      anew. In the host half, the list of GPUs and the test for 32 lanes are replaced, AMD's fusion
      of operations is switched off, a type that MIOpen lacks raises an error, and TF_ROCDIR is read in
      place of ROCM_PATH.
  - when: *debian
    text: >-
      Debian has no MIOpen, hipBLASLt or ROCtracer. rocmbuild's own kernels stand in for MIOpen,
      float64 convolutions run on the CPU, and the profiler records only the host.
