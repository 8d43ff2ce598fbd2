# The cases were written for PyTorch 2.6. The causes of known failures are model-labelled.
shared: [rocsolver]
files:
  features: {when: {rocm: [5.7-debian]}}

kernels:
  torch: {files: ["{site}/torch/lib/libtorch_hip.so"]}
  torchvision: {files: ["{site}/torchvision/_C.so"]}
  # An overlay's file has one more number than the library behind it.
  our products: {files: ["/usr/lib/*/librocblas.so.*.*.1"]}
  our rocSOLVER: {files: ["/usr/lib/*/librocsolver.so.*.*.1"]}

routines:
  callers: ["{site}/torch/lib/libtorch_hip.so"]
  libraries:
    rocBLAS: {files: ["/usr/lib/*/librocblas.so.*", "/usr/lib/*/libhipblas.so.*"]}
    rocSOLVER: {files: ["/usr/lib/*/librocsolver.so.*", "/usr/lib/*/libhipsolver.so.*"]}
    rocSPARSE: {files: ["/usr/lib/*/librocsparse.so.*", "/usr/lib/*/libhipsparse.so.*"]}
    rocFFT: {files: ["/usr/lib/*/librocfft.so.*", "/usr/lib/*/libhipfft.so.*"]}
    rocRAND: {files: ["/usr/lib/*/librocrand.so.*", "/usr/lib/*/libhiprand.so.*"]}

unreached:
  - library: our rocSOLVER
    names: [unit_backward_substitution_kernel, "conj_unit_*"]
    why: Only getrs with a transposed matrix launches it, and that routine stays Debian's.
