# The library that clang and hipRTC share. See docs/architecture.md#the-compiler.
format: 2
name: llvm
title: LLVM
file: libLLVM-17.so
compiler: true
job_memory_gb: 1.5
disk_gb: 2
cpu_hours: 0.1
build:
  - when: {rocm: [5.7-debian]}
    packages: [llvm-17-dev, libpolly-17-dev]
    steps:
      # The output of sha256sum for every file of the source, before any fix.
      - name: List the released files
        file: llvm/released.sha256
        run: [cp, "{{file}}", /src/released.sha256]
      - name: Compile the changed files and link
        file: llvm/relink.py
        run: [python3, "{{file}}", --version=17.0.6, --checksums=/src/released.sha256,
              --cache=/cache/llvm-tables, "--out={{out}}", "--jobs={{jobs}}"]
