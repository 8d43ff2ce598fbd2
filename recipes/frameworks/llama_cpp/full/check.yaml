env:
  # ggml's kernels rely on padding, and this shows where there is none.
  ROCMBUILD_EMULATE_BOUNDS: "1"
  TEST_ARG_HARDWARE_CONCURRENCY: "1"

files:
  operators: {when: &recent {version: [">=0.3.38"]}, timeout: 1800}
  architectures: {when: *recent}
  real_sizes: {when: *recent}
  real_model:
    when: *recent
    online: it downloads a model of 270 MB
    timeout: 1800

kernels:
  ggml: {files: ["/opt/programs/lib/libggml-hip.so*"]}
  # An overlay's file has one more number than the library behind it.
  our products: {files: ["/usr/lib/*/librocblas.so.*.*.1"]}

routines:
  callers: ["/opt/programs/lib/libggml-hip.so*"]
  libraries:
    rocBLAS: {files: ["/usr/lib/*/librocblas.so.*", "/usr/lib/*/libhipblas.so.*"]}
