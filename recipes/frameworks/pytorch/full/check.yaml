# The cases were written for PyTorch 2.6. The causes of known failures are model-labelled.
files:
  features: {when: {rocm: [5.7-debian]}}
kernels:
  torch: {files: ["{site}/torch/lib/libtorch_hip.so"]}
  torchvision: {files: ["{site}/torchvision/_C.so"]}
routines:
  callers: ["{site}/torch/lib/libtorch_hip.so"]
  libraries:
    rocBLAS: {files: ["/usr/lib/*/librocblas.so.*", "/usr/lib/*/libhipblas.so.*"]}
    rocSOLVER: {files: ["/usr/lib/*/librocsolver.so.*", "/usr/lib/*/libhipsolver.so.*"]}
    rocSPARSE: {files: ["/usr/lib/*/librocsparse.so.*", "/usr/lib/*/libhipsparse.so.*"]}
    rocFFT: {files: ["/usr/lib/*/librocfft.so.*", "/usr/lib/*/libhipfft.so.*"]}
    rocRAND: {files: ["/usr/lib/*/librocrand.so.*", "/usr/lib/*/libhiprand.so.*"]}
