# AMD's fork of TensorFlow. The facts are from:
# - commits, targets and requirements up to 2.14: AMD's tensorflow-rocm wheels, ROCm/ROCm#1880 and
#   ROCm/tensorflow-upstream#2524
# - pairings: the fork's rocm_docs/tensorflow-rocm-release.md, and from 2.16 AMD's installation guide
# - commands and variables: the fork's build_rocm_python3, Dockerfile.rocm, .bazelrc and
#   rocm_configure.bzl at nearby revisions, and from 2.18 AMD's HPCTrainingDock
# - pins and the fork's tags: Spack's py_tensorflow/package.py
format: 2
name: tensorflow
title: TensorFlow
aliases: [tf, tensorflow-rocm]
priority: 10
components: [tensorflow]
smoke: tensorflow
full_check: tensorflow/full
job_memory_gb: 3
# Bazel's output tree, and its copy in the cache.
disk_gb: 40
cpu_hours: 30
provides: [tensorflow, tensorflow-rocm]
# These unpack into the same `tensorflow` folder.
rivals: [tensorflow-cpu, tensorflow-gpu, intel-tensorflow, tf-nightly, tf-nightly-cpu,
         tf-nightly-gpu, tf-nightly-rocm]

# Each commit is the one that AMD's wheel of that version names as its source, and `prebuilt` lists
# the targets that the wheel both holds and accepts. Branch tips move on to newer ROCm releases.
releases:
  # AMD has withdrawn its wheels of these two.
  - version: 1.10.0
    rocm: [1.9.3]
    python: ["3.6"]
    inferred: >-
      AMD paired 1.10 with ROCm 1.9.0 and 1.9.2, which it offers only as archives, and built it with a
      patched HIP.
    sources: {tensorflow: {git: &fork "https://github.com/ROCm/tensorflow-upstream", ref: v1.10.0-rocm-rc2}}
  - version: 1.13.2
    rocm: [2.4.0]
    python: ["3.6", "3.7"]
    inferred: The commit is one of r1.13-rocm that a user reports to have built and run, not AMD's.
    sources: {tensorflow: {git: *fork, commit: f0924385f0f93ef0a45053cc4511ccffcb1c92b4}}
  - version: 1.15.0
    rocm: [2.10.0]
    python: ["3.6", "3.7"]
    sources: {tensorflow: {git: *fork, commit: 2f19300}}
    prebuilt: {requirement: tensorflow-rocm==1.15.0, targets: [gfx803, gfx900, gfx906]}
  - version: 1.15.4
    rocm: [3.5.1]
    python: ["3.6", "3.7"]
    sources: {tensorflow: {git: *fork, commit: 86849b1}}
    prebuilt: {requirement: tensorflow-rocm==1.15.4, targets: &gcn [gfx803, gfx900, gfx906, gfx908]}
  - version: 2.0.0
    rocm: [2.9.0]
    python: ["3.6", "3.7"]
    sources: {tensorflow: {git: *fork, commit: 0bd29e2}}
    prebuilt: {requirement: tensorflow-rocm==2.0.0, targets: [gfx803, gfx900, gfx906]}
  - version: 2.1.1
    rocm: [3.1.0]
    python: ["3.6", "3.7"]
    inferred: >-
      AMD paired ROCm 3.1 with 2.1.0, whose wheel is withdrawn and whose commit is not known. This is
      its next release, which was made for ROCm 3.3.
    sources: {tensorflow: {git: *fork, commit: 5f0b1a5}}
  - version: 2.1.1
    rocm: [3.3.0]
    python: ["3.6", "3.7"]
    sources: {tensorflow: {git: *fork, commit: 5f0b1a5}}
    prebuilt: {requirement: tensorflow-rocm==2.1.1, targets: [gfx803, gfx900, gfx906]}
  - version: 2.2.0
    rocm: [3.5.1]
    python: &to38 ["3.6", "3.7", "3.8"]
    sources: {tensorflow: {git: *fork, commit: 34c3143}}
    prebuilt: {requirement: tensorflow-rocm==2.2.0, targets: *gcn}
  - version: 2.3.0
    rocm: [3.7.0]
    python: *to38
    sources: {tensorflow: {git: *fork, commit: c0826c7973}}
    prebuilt: {requirement: tensorflow-rocm==2.3.0, targets: *gcn}
  - version: 2.3.1
    rocm: [3.8.0]
    python: *to38
    sources: {tensorflow: {git: *fork, commit: 8e0006855d}}
    prebuilt: {requirement: tensorflow-rocm==2.3.1, targets: *gcn}
  - version: 2.3.2
    rocm: [3.9.0]
    python: *to38
    sources: {tensorflow: {git: *fork, commit: e1019cb25d3}}
    prebuilt: {requirement: tensorflow-rocm==2.3.2, targets: *gcn}
  - version: 2.8.0
    rocm: [5.0.2]
    python: &to310 ["3.7", "3.8", "3.9", "3.10"]
    sources: {tensorflow: {git: *fork, commit: 5b009178df4}}
    prebuilt:
      requirement: tensorflow-rocm==2.8.0
      targets: &official [gfx900, gfx906, gfx908, gfx90a, gfx1030]
  - version: 2.8.2
    rocm: [5.1.3]
    python: *to310
    sources: {tensorflow: {git: *fork, commit: a342b034a95}}
    prebuilt: {requirement: tensorflow-rocm==2.8.2, targets: *official}
  - version: 2.9.1
    rocm: [5.1.3]
    python: *to310
    sources: {tensorflow: {git: *fork, commit: fa304c4fd93}}
    prebuilt: {requirement: tensorflow-rocm==2.9.1, targets: *official}
  - version: 2.9.2
    rocm: [5.2.3]
    python: *to310
    sources: {tensorflow: {git: *fork, commit: e8b6f2aed6b}}
    prebuilt: {requirement: tensorflow-rocm==2.9.2, targets: *official}
  - version: 2.11.0
    rocm: [5.4.3]
    python: *to310
    sources: {tensorflow: {git: *fork, commit: fe65ef3bbcf}}
    prebuilt: {requirement: tensorflow-rocm==2.11.0.540, targets: *official}
  - version: 2.13.0
    rocm: [5.7.1]
    python: ["3.8", "3.9", "3.10", "3.11"]
    sources: {tensorflow: {git: *fork, commit: 970a9f216e47b7d84dbb68305a556e20304e6488}}
    prebuilt: {requirement: tensorflow-rocm==2.13.0.570, targets: *official}
  - version: 2.14.0
    rocm: [6.0.2]
    python: ["3.9", "3.10", "3.11"]
    sources: {tensorflow: {git: *fork, commit: 3448956e87e}}
    # It holds gfx1030 and gfx1100 too, but refuses both: see tensorflow-missing-comma.
    prebuilt: {requirement: tensorflow-rocm==2.14.0.600, targets: [gfx900, gfx906, gfx908, gfx90a]}
  # No commit is known from here on, so the tag or branch is resolved and recorded at build time.
  - version: 2.16.1
    rocm: [6.2.4]
    python: &to312 ["3.9", "3.10", "3.11", "3.12"]
    inferred: AMD pairs 2.16 with ROCm 6.2, but not this tag, and Spack builds it only with patches.
    sources: {tensorflow: {git: *fork, ref: v2.16.1-rocm-enhanced}}
  - version: 2.18.1
    rocm: [6.4.4]
    python: *to312
    sources: {tensorflow: {git: *fork, ref: r2.18-rocm-enhanced}}
  - version: 2.19.1
    rocm: [7.0.2, 7.1.1, 7.2.4]
    python: *to312
    sources: {tensorflow: {git: *fork, ref: r2.19-rocm-enhanced}}

build:
  # The commands and variables of the fork's build_rocm_python3. XLA links kernels at run time,
  # which is what hiprtc stands for.
  - when: {except_rocm: [5.7-debian]}
    libraries: [miopen, rocblas, rocrand, hiprand, rocfft, hiprtc]
    packages: [build-essential, git, patch, unzip, zip]
    env:
      TF_NEED_ROCM: "1"
      # Never /opt/rocm: through the link, Bazel reports undeclared inclusions.
      ROCM_PATH: "{{prefix}}"
      ROCM_TOOLKIT_PATH: "{{prefix}}"
      TF_ROCM_AMDGPU_TARGETS: "{{gfx_names}}"
      GCC_HOST_COMPILER_PATH: /usr/bin/gcc
      PYTHON_BIN_PATH: /opt/venv/bin/python
      USE_DEFAULT_PYTHON_LIB_PATH: "1"
      CC_OPT_FLAGS: "{{cpu_flags}} -Wno-sign-compare"
      TF_NEED_CUDA: "0"
      TF_NEED_CLANG: "0"
      TF_NEED_OPENCL_SYCL: "0"
      TF_DOWNLOAD_CLANG: "0"
      TF_SET_ANDROID_WORKSPACE: "0"
    args: [--config=opt, --config=rocm, --verbose_failures, "--jobs={{jobs}}"]
    steps:
      - &configure {name: Configure, file: tensorflow/configure.sh, run: [bash, "{{file}}", /src/bazel/bazel]}
      - {name: Compile, file: tensorflow/compile.py, run: [python, "{{file}}", "{{out}}", "{{args}}"]}
    shard_steps:
      - *configure
      - name: Compile a share
        file: tensorflow/compile.py
        run: [python, "{{file}}", "{{out}}", "--shard={{shard}}", "{{args}}"]
    fetch_steps:
      - *configure
      - {name: Download, file: tensorflow/compile.py, run: [python, "{{file}}", "{{out}}", --nobuild, "{{args}}"]}
  - when: {version: ["<1.15"]}
    # These Bazels look for a JDK, though they compile no Java.
    packages: [openjdk-8-jdk-headless]
  - when: {except_rocm: [5.7-debian], version: [">=1.15"]}
    libraries: [rocsparse, hipsparse, rccl, rocprim, hipcub, roctracer]
    args: ["--local_ram_resources={{memory_mb}}"]
  - when: {except_rocm: [5.7-debian], version: [">=2.8"]}
    libraries: [hipblas, hipfft, rocsolver, hipsolver, roctx]
    requirements: [packaging, requests, opt-einsum]
  - when: {except_rocm: [5.7-debian], version: [">=2.13"]}
    packages: [patchelf, rsync]
  - when: {except_rocm: [5.7-debian], version: [">=2.14"]}
    libraries: [hipblaslt]
    # From here on Bazel downloads a Python of its own, of this version.
    env: {TF_PYTHON_VERSION: "{{python}}", HERMETIC_PYTHON_VERSION: "{{python}}"}
  - when: {version: [">=2.16"]}
    packages: [lld]
    env: {CLANG_COMPILER_PATH: "{{prefix}}/lib/llvm/bin/clang"}
  # Inferred: the fork is moving these branches to this profiler (ROCm/tensorflow-upstream#3073).
  - {when: {version: [">=2.18"]}, libraries: [rocprofiler-sdk]}

  # Without this, Bazel compiles TensorFlow twice. Later it is the default (tensorflow/tensorflow#50318).
  - when: {version: ["<2.8"]}
    args: [--distinct_host_configuration=false]
    requirements: [future, mock, keras-applications==1.0.8]
  - when: {except_rocm: [5.7-debian], version: ["<2.17"]}
    args: ["//tensorflow/tools/pip_package:build_pip_package"]
  - when: {version: [">=2.17"]}
    env: {TF_NEED_CLANG: "1"}
    args: [--copt=-Wno-error=c23-extensions, --repo_env=WHEEL_NAME=tensorflow_rocm,
           --repo_env=ML_WHEEL_TYPE=release, "//tensorflow/tools/pip_package:wheel"]

  # The source says which Bazel it needs. Each checksum is the default's, as other projects pin the
  # same file: JAX, PyTorch and cashapp/hermit-packages among them.
  - when: {version: ["1.10"]}
    sources:
      bazel:
        url: &bazel https://github.com/bazelbuild/bazel/releases/download/{{lookup}}/bazel-{{lookup}}-linux-x86_64
        unpack: false
        lookup: {file: &asks tensorflow/.bazelversion, default: 0.15.2}
        sha256: 3e18f78e194acc5d05968a0c1d7708bd6fb6b99a2bcc1a3cd46e642f51d0a277
  - when: {version: ["1.13"]}
    sources: {bazel: {url: *bazel, unpack: false, lookup: {file: *asks, default: 0.19.2},
                      sha256: 2ee9f23b49fb47725f725579c47f4f50272f4f9d23643e32add1fdef6aa0c5e0}}
  - when: {version: ["1.15", "2.0"]}
    sources: {bazel: {url: *bazel, unpack: false, lookup: {file: *asks, default: 0.26.1},
                      sha256: 6c50e142a0a405d3d8598050d6c1b3920c8cdb82a7ffca6fc067cb474275148f}}
  - when: {version: ["2.1"]}
    sources: {bazel: {url: *bazel, unpack: false, lookup: {file: *asks, default: 0.29.1},
                      sha256: da3031d811f42f6208d24a87984b5b07e1c75afede184cad86eb02bef6c3b9b0}}
  - when: {version: ["2.2"]}
    sources: {bazel: {url: *bazel, unpack: false, lookup: {file: *asks, default: 2.0.0},
                      sha256: 4df79462c6c3ecdeeee7af99fc269b52ab1aa4828ef3bc359c1837d3fafeeee7}}
  - when: {version: ["2.3"]}
    sources: &bazel31
      bazel: {url: *bazel, unpack: false, lookup: {file: *asks, default: 3.1.0},
              sha256: 753434f4fa730266cf5ce21d1fdd425e1e167dd9347ad3e8adc19e8c0d54edca}
  - {when: {version: ["2.2"], ref: [760bec0]}, sources: *bazel31}
  - when: {version: ["2.8"]}
    sources: {bazel: {url: *bazel, unpack: false, lookup: {file: *asks, default: 4.2.1},
                      sha256: 1a4f3a3ce292307bceeb44f459883859c793436d564b95319aacb8af1f20557c}}
  - when: {version: ["2.9"]}
    sources: {bazel: {url: *bazel, unpack: false, lookup: {file: *asks, default: 5.0.0},
                      sha256: 399eedb225cff7a13f9f027f7ea2aad02ddb668a8eb89b1d975d222e4dc12ed9}}
  - when: {version: [">=2.11, <=2.13"]}
    sources: {bazel: {url: *bazel, unpack: false, lookup: {file: *asks, default: 5.3.0},
                      sha256: 3d144b890b85d95fb13df941bfd010fc3628e9afaa4c85e7d1a002e4fd02b249}}
  - when: {except_rocm: [5.7-debian], version: ["2.14"]}
    sources: {bazel: {url: *bazel, unpack: false, lookup: {file: *asks, default: 6.1.0},
                      sha256: 6c25a6d716545d6b672ec46f770521cd9ebb63d73617b8f4e6747825d1db1839}}
  - when: {version: [">=2.16"]}
    sources: {bazel: {url: *bazel, unpack: false, lookup: {file: *asks, default: 6.5.0},
                      sha256: a40ac69263440761199fcb8da47ad4e3f328cbe79ffbf4ecc14e5ba252857307}}

  # wheel 0.40 rejects a requirement of 2.11 to 2.13, and 59.6 is the last setuptools for Python 3.6.
  - when: {version: ["<=2.13"]}
    requirements: [setuptools==59.6.0, wheel==0.37.1, six, keras-preprocessing==1.1.2]
  - when: {except_rocm: [5.7-debian], version: [">=2.14"]}
    requirements: [setuptools, wheel]
  # The image gets the NumPy that the build had. With 1.19, bfloat16.cc does not compile up to 2.2.
  - &numpy114 {when: {version: ["1.10"]}, requirements: [numpy==1.14.5]}
  - &numpy116 {when: {version: ["1.13"]}, requirements: [numpy==1.16.6]}
  - &numpy118 {when: {version: [">=1.15, <2.8"]}, requirements: [numpy==1.18.5]}
  - &numpy121 {when: {version: [">=2.8"], python: ["3.7"]}, requirements: [numpy==1.21.6]}
  - &numpy122 {when: {version: [">=2.8, <=2.11"], python: [">=3.8"]}, requirements: [numpy==1.22.4]}
  - &numpy124 {when: {version: ["2.13"]}, requirements: [numpy==1.24.3]}
  - &numpy126 {when: {version: [">=2.14, <=2.17"]}, requirements: [numpy==1.26.4]}
  - &numpy2 {when: {version: [">=2.18"]}, requirements: [numpy==2.0.2]}

runtime:
  - steps: [{name: Import TensorFlow, file: tensorflow/check.py, run: [python, "{{file}}"]}]
  - when: {except_rocm: [5.7-debian], version: [">=1.15"]}
    steps: [{name: Open ROCm as TensorFlow does, file: tensorflow/opens.py, run: [python, "{{file}}"]}]
  # Their wheels are withdrawn, so how they open the libraries is not known.
  - when: {version: ["<1.15"]}
    steps:
      - name: Open ROCm's libraries
        run: [python, -c, "import ctypes, sys; list(map(ctypes.CDLL, sys.argv[1:]))",
              libMIOpen.so, libhiprand.so, librocblas.so, librocfft.so]
  # The fork requires what upstream's release does.
  - wheel_requirements: ["tensorflow=={{version}}"]
  - *numpy114
  - *numpy116
  - *numpy118
  - *numpy121
  - *numpy122
  - *numpy124
  - *numpy126
  - *numpy2
  # A newer protobuf refuses the generated code, and with h5py 3 no .h5 model loads.
  - {when: {version: ["<=2.11"]}, requirements: [protobuf==3.19.6]}
  - {when: {version: ["<2.8"]}, requirements: [h5py==2.10.0]}

install_notes:
  - when: {rocm: ["3.5"]}
    text: >-
      AMD's own wheels look for ROCm in /opt/rocm-3.5.0. If that is missing:
      sudo ln -s rocm-3.5.1 /opt/rocm-3.5.0
  - when: {except_rocm: [5.7-debian], rocm: [">=5, <6.1"]}
    text: >-
      Most of AMD's own wheels look for ROCm in the folder of its series' first release,
      /opt/rocm-X.Y.0. If that is missing, make it a link to yours.

warnings:
  - when: {version: ["2.2"], ref: [760bec0]}
    text: >-
      Commit 760bec0 is built with Bazel 3.1.0. On ROCm 3.5 it has two build errors. One is the
      missing float ldexp; the other is very probably in roctracer's header. Both are fixed here,
      but this commit has not been compiled with the fixes. The default commit needs neither.
