format: 2
name: 5.7-debian
title: Debian 13's own ROCm
version: 5.7.1
prefix: /usr
base: {image: "debian:13", python: "3.13", bootstrap: trixie}
disk_gb: 12
values: {hip_compiler: /usr/bin/clang++-17}

# What clang 17 compiles for and the 5.7 runtime knows.
targets: [gfx803, gfx900, gfx902, gfx906, gfx908, gfx909, gfx90a, gfx90c, gfx1010, gfx1011, gfx1012,
          gfx1013, gfx1030, gfx1031, gfx1032, gfx1033, gfx1034, gfx1035, gfx1036, gfx1100, gfx1101,
          gfx1102, gfx1103]

# The tests compare each list of targets with the audit of the real package.
libraries:
  llvm:
    version: 17.0.6
    packages: [libllvm17t64]
    # Debian's patches leave this folder alone.
    source:
      apt: llvm-toolchain-17
      file: llvm-toolchain-17_17.0.6.orig.tar.xz
      sha256: 04c12edc1995d9bb15da30d69f0207dda43b7833eaa989176c099e465cd38aee
      subfolder: llvm/lib/Target/AMDGPU
  rocblas:
    version: 5.5.1
    packages: [librocblas0]
    dev_packages: [librocblas-dev]
    targets: &debian [gfx803, gfx900, gfx906, gfx908, gfx90a, gfx1010, gfx1030, gfx1100, gfx1101,
                      gfx1102]
    not_rebuilt: this recipe has no source for Tensile, which generates its kernels
    needs: [rocblas-overlay]
  rocblas-overlay: {version: 5.5.1, packages: [librocblas0]}
  rocrand:
    packages: [librocrand1]
    dev_packages: [librocrand-dev]
    targets: *debian
    source:
      apt: rocrand
      file: rocrand_5.7.1.orig.tar.gz
      sha256: 885cd905bbd23d02ba8f3f87d5c0b79bc44bd020ea9af190f3959cf5aa33d07d
  rocsparse:
    packages: [librocsparse0]
    dev_packages: [librocsparse-dev]
    targets: *debian
    source:
      apt: rocsparse
      file: rocsparse_5.7.1.orig.tar.gz
      sha256: 4c09b182b371124675d4057246021b5ed45e2833fdbf265b37a9b06b668baf0a
  rocsolver:
    version: 5.5.1
    packages: [librocsolver0]
    dev_packages: [librocsolver-dev]
    targets: *debian
    needs: [rocsolver-overlay]
    source: &rocsolver
      apt: rocsolver
      file: rocsolver_5.5.1.orig.tar.gz
      sha256: 8bf843e42d2e89203ea5fdb6e6082cea90da8d02920ab4c09bcc2b6f69909760
      packaging:
        file: rocsolver_5.5.1-7.debian.tar.xz
        sha256: 4287dac002a4d9091a3c4f1aeb51db2fe406d74628147f430713304d64c706b2
  rocsolver-overlay:
    version: 5.5.1
    packages: [librocsolver0]
    source: *rocsolver
  rccl:
    version: 5.4.3
    packages: [librccl1]
    dev_packages: [librccl-dev]
    targets: *debian
    not_rebuilt: this recipe pins no source for it
  rocfft:
    version: 6.1.2
    packages: [librocfft0]
    dev_packages: [librocfft-dev]
    targets: [gfx803, gfx900, gfx906, gfx908, gfx90a, gfx1010, gfx1011, gfx1030,
              gfx1100, gfx1101, gfx1102]
    not_rebuilt: this recipe pins no source for it
  # Debian 13 has no MIOpen.
  kernels: {}
  layers: {}
  hipblas: {packages: [libhipblas0], dev_packages: [libhipblas-dev]}
  hipfft: {packages: [libhipfft0], dev_packages: [libhipfft-dev]}
  hiprand: {packages: [libhiprand1], dev_packages: [libhiprand-dev]}
  hipsparse: {packages: [libhipsparse0], dev_packages: [libhipsparse-dev]}
  roctx: {packages: [libroctx64-4], dev_packages: [libroctx-dev]}
  rocprim: {dev_packages: [librocprim-dev]}
  hipcub: {dev_packages: [libhipcub-dev]}
  rocthrust: {dev_packages: [librocthrust-dev]}
  # Kernels that are compiled at run time need the headers, the device libraries, and GCC's
  # crtbegin.o, by which clang finds the C++ headers. None of these is a compiler.
  hiprtc:
    packages: [libamdhip64-dev, libclang-common-17-dev, rocm-device-libs-17, libstdc++-14-dev]

runtime:
  - packages: [libamdhip64-5, rocminfo]

build:
  - packages: [hipcc, g++, ccache]
    # hipcc takes its targets from the environment, which ccache cannot see. As hipcc's launcher,
    # ccache sees --offload-arch, so one target never gets another's code.
    env: {HIP_CLANG_LAUNCHER: /usr/bin/ccache}

preflight:
  program:
    name: Compile a small HIP program
    file: preflight.cpp
    run: [hipcc, -O2, "{{file}}", -o, "{{out}}/preflight"]

host_folders:
  - {folder: "lib/*/rocblas/*/library", variable: ROCBLAS_TENSILE_LIBPATH}
  - {folder: include, whole: hip, variable: CPATH, is_list: true}

install_notes:
  - text: Debian's ROCm packages hold code for every GPU, and take about 6 GB of disk.

slim:
  roots: [/usr/lib, /usr/share]
  # Static archives and sanitizers come with the headers, and only a linker would read them. The
  # image has no locale for the translations, and no program for the manuals.
  drop: ["/usr/lib/x86_64-linux-gnu/*.a", "/usr/lib/gcc/*.a", "lib[altu]*san.so*", "libhwasan.so*",
         "/usr/share/locale/*.mo", "/usr/share/man/*.gz", "/usr/share/doc/*/changelog*.gz"]
  # A g++ that is installed later cannot link without these.
  keep: [libc_nonshared.a, libgcc.a, libgcc_eh.a, libpthread.a, libdl.a, librt.a, libutil.a]
