# Debian unstable's ROCm, laid out as AMD's. It cannot be pinned, so it is no offer.
format: 2
name: 6.4-unstable
version: 6.4.3
prefix: /opt/rocm-{{rocm}}
base: {image: "debian:sid", python: "3.14"}
targets: [gfx900, gfx906]
libraries:
  # MIOpen runs the compiler.
  miopen: {packages: [libmiopen1, clang-21, lld-21, rocm-device-libs-21, libamdhip64-dev]}
  rocblas: {packages: [librocblas4], not_rebuilt: "Debian's already holds these targets"}
  rocrand: {packages: [librocrand1]}
  hiprand: {packages: [libhiprand1]}
  rocfft: {packages: [librocfft0]}
  hipfft: {packages: [libhipfft0]}
  rocsolver: {packages: [librocsolver0]}
  hipsolver: {packages: [libhipsolver0]}
  # XLA's LLVM cannot read newer bitcode.
  hiprtc: {packages: [rocm-device-libs-17]}
  # lay_out.sh makes stand-ins for those that TensorFlow opens.
  hipblas: {}
  hipblaslt: {}
  hipcub: {}
  hipsparse: {}
  rccl: {}
  rocprim: {}
  rocsparse: {}
  roctracer: {}
  roctx: {}
runtime:
  - packages: [libamdhip64-6, binutils]
    env:
      ROCM_PATH: "{{prefix}}"
      # Its compiler has none of our fixes.
      ROCMBUILD_SMOKE_UNFIXED: >-
        wide-product 24-bit-product unsigned-quotient least-quotient float-quotient array-store
        pair-constant zero-sign select-zero cache-order half2-members indexed-byte half-product
        high-byte or-ones
    steps:
      - {name: Lay ROCm out as AMD does, file: lay_out.sh, run: [bash, "{{file}}", "{{prefix}}"]}
slim: {roots: [/usr/lib]}
