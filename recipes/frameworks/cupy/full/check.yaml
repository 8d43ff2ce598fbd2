shared: [rocsolver]
files:
  scipy:
    online: it downloads SciPy, to compare with
    requirements: ["scipy>=1.13,<=1.16.2"]
  upstream:
    online: it downloads CuPy's own tests
    source: cupy
    requirements: [pytest==8.3.5, pluggy, iniconfig, packaging, exceptiongroup, typing-extensions, tomli,
                   "scipy>=1.13,<=1.16.2"]

kernels:
  CuPy: {files: ["{site}/cupy*/**/*.so"]}
  # An overlay's file has one more number than the library behind it.
  our products: {files: ["/usr/lib/*/librocblas.so.*.*.1"]}
  our rocSOLVER: {files: ["/usr/lib/*/librocsolver.so.*.*.1"]}

routines:
  callers: ["{site}/cupy*/**/*.so"]
  libraries:
    rocBLAS: {files: ["/usr/lib/*/librocblas.so.*", "/usr/lib/*/libhipblas.so.*"]}
    rocSOLVER: {files: ["/usr/lib/*/librocsolver.so.*"]}
    rocSPARSE: {files: ["/usr/lib/*/librocsparse.so.*", "/usr/lib/*/libhipsparse.so.*"]}
    rocFFT: {files: ["/usr/lib/*/librocfft.so.*", "/usr/lib/*/libhipfft.so.*"]}
    rocRAND: {files: ["/usr/lib/*/librocrand.so.*", "/usr/lib/*/libhiprand.so.*"]}

unreached:
  - library: our rocSOLVER
    names: [unit_backward_substitution_kernel, "conj_unit_*"]
    why: Only getrs with a transposed matrix launches it, and that routine stays Debian's.
