# llama.cpp, from the source distribution of its Python binding. docs/frameworks.md is its page.
format: 2
name: llama.cpp
aliases: [llama-cpp, llamacpp]
priority: 50
components: [llama.cpp, llama-cpp-python]
programs: [llama-server, llama-cli, llama-bench, llama-quantize, test-backend-ops]
gpu_wheel: llama-cpp-python
smoke_test: {file: llama_cpp/smoke.py, run: [python, "{{file}}"]}
full_check: llama_cpp/full
disk_gb: 2
# Of 0.3.38 for gfx803. Targets with dot products have more kernels to compile.
cpu_hours: 0.4

releases:
  # The binding's version. Its llama.cpp is commit 4227c9be42, of August 2025.
  - version: 0.3.16
    rocm: [5.7-debian]
    python: ["3.13"]
    sources:
      llama-cpp-python: &sdist
        pypi: llama-cpp-python
        file: llama_cpp_python-0.3.16.tar.gz
        sha256: 34ed0f9bd9431af045bb63d9324ae620ad0536653740e9bb163a2e1fcb973be6
      llama.cpp: {<<: *sdist, subfolder: vendor/llama.cpp}
  # Its llama.cpp is commit f5e6915c2.
  - version: 0.3.38
    rocm: [5.7-debian]
    python: ["3.13"]
    sources:
      llama-cpp-python: &newest
        pypi: llama-cpp-python
        file: llama_cpp_python-0.3.38.tar.gz
        sha256: 0570c9736b5e2a239b651da18687238eeba7fc2369dcdfd8cbb009dc1321e23f
      llama.cpp: {<<: *newest, subfolder: vendor/llama.cpp}
      # Its own web page would need npm, or a download with no checksum of ours.
      web-page: {<<: *sdist, subfolder: vendor/llama.cpp/tools/server/public}

build:
  # It needs the first two. The list is CuPy's, so that they share 7 GB of layers.
  - libraries: [rocblas, hipblas, rocrand, hiprand, rocsparse, hipsparse, rocfft, hipfft, rocsolver,
                rccl, roctx, rocprim, hipcub, rocthrust, hiprtc]
    packages: [libcurl4-openssl-dev, libmimalloc3, ninja-build]
    requirements: [cmake==3.31.6, poetry-core]
    env:
      CC: /usr/bin/clang-17
      CXX: /usr/bin/clang++-17
      HIPCXX: /usr/bin/clang++-17
      # The kernels get none of these, so another CPU level finds them in the cache.
      CFLAGS: "{{cpu_flags}}"
      CXXFLAGS: "{{cpu_flags}}"
      CMAKE_C_COMPILER_LAUNCHER: ccache
      CMAKE_CXX_COMPILER_LAUNCHER: ccache
      CMAKE_HIP_COMPILER_LAUNCHER: ccache
      # clang makes the same objects with this allocator, a little faster.
      LD_PRELOAD: libmimalloc.so.3
      # With it, ggml asks neither for this machine's CPU nor for AVX2.
      SOURCE_DATE_EPOCH: "0"
    args:
      - -DCMAKE_BUILD_TYPE=Release
      - -DCMAKE_BUILD_WITH_INSTALL_RPATH=ON
      - -DCMAKE_INSTALL_RPATH=$ORIGIN/../lib
      - -DCMAKE_HIP_ARCHITECTURES={{gfx_semicolons}}
      - -DGGML_HIP=ON
      - -DGGML_CCACHE=OFF
      # ggml has a thread pool of its own.
      - -DGGML_OPENMP=OFF
      - -DLLAMA_ALL_WARNINGS=OFF
    steps:
      - {name: Configure, run: [cmake, -B, build, -G, Ninja, "{{args}}"]}
      - name: Compile
        run: [ninja, -C, build, -j, "{{jobs}}", llama-server, llama-cli, llama-bench, llama-quantize,
              test-backend-ops]
  - when: &recent {version: [">=0.3.38"]}
    packages: [libssl-dev]
    args:
      - -DLLAMA_USE_PREBUILT_UI=OFF
      # As in earlier releases. Graphs have not been tried on HIP 5.7.
      - -DGGML_HIP_GRAPHS=OFF
    steps:
      - {name: Compile the test of architectures, run: [ninja, -C, build, -j, "{{jobs}}", test-llama-archs]}
      - {name: Unpack the web page, run: [gunzip, /src/web-page/index.html.gz]}
      # Today's server refuses the page's default, and with it every message.
      - name: Fit the web page to the server
        run: [sed, -i, "s/dry_penalty_last_n:-1,/dry_penalty_last_n:64,/", /src/web-page/index.html]
      - name: Install the web page
        run: [install, -D, -m, "644", -t, "{{programs}}/share/llama.cpp/page", /src/web-page/index.html]
  - steps:
      - {name: Install, file: llama_cpp/install.sh, run: [bash, "{{file}}", "{{programs}}"]}
      - name: Make the converter's wheel
        run: [python, -m, pip, wheel, --no-deps, --no-build-isolation, -w, "{{out}}", ./gguf-py]
  # The binding loads the libraries above, so nothing is compiled twice.
  - component: llama-cpp-python
    requirements: [scikit-build-core]
    steps:
      - name: Make the wheel
        run: [python, -m, pip, wheel, --no-deps, --no-build-isolation, -w, "{{out}}",
              --config-settings=wheel.cmake=false, .]

runtime:
  - packages: [libcurl4t64]
    wheel_requirements: [diskcache, jinja2, numpy, pyyaml, tqdm, typing-extensions]
    env: {LLAMA_CPP_LIB_PATH: "{{programs}}/lib"}
    steps:
      - {name: Start the server's program, run: [llama-server, --version]}
      - {name: Import the binding, run: [python, -c, "import gguf, llama_cpp"]}
  - when: *recent
    packages: [libssl3t64]
    wheel_requirements: [requests]
    env:
      LLAMA_ARG_STATIC_PATH: "{{programs}}/share/llama.cpp/page"
      # As in earlier releases, so that a published port still leads to the server.
      LLAMA_ARG_PORT: "8080"

install_notes:
  - text: >-
      The wheels hold no compiled code. Unpack the archive of programs, and set LLAMA_CPP_LIB_PATH
      to its opt/programs/lib.
