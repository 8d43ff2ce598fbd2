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

failures:
  - cases: ["solvers::posv*"]
    message: rocblas_status_not_implemented
    kind: refused
    why: CuPy has no potrs on HIP, and raises an error.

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
  - library: CuPy
    names: ["*::device_merge_sort_compile_time_verifier"]
    why: It holds assertions for the compiler, and nothing launches it.
  - library: rocBLAS
    names: ["hipblas?gemmStridedBatched", hipblasCsscal, hipblasZdscal, hipblasGetStream, rocblas_get_stream]
    why: &binding CuPy has a binding for it, which none of its operations uses on HIP.
  - library: rocBLAS
    names: [hipblasDestroy, rocblas_destroy_handle]
    why: &ending It frees a handle when a thread ends.
  - {library: rocSOLVER, names: ["rocsolver_?gebrd"], why: *binding}
  - library: rocSPARSE
    names: ["*sric02*", "*bsrilu02*", "*Bsrilu02*", "*_numericBoost", "*srsv2*", "*CooAoS*", "*SpVV*", "*SpVec*",
            "*Get", "*GetValues", "*SetValues", "*GetFormat", "*GetIndexBase", hipsparseGetStream,
            hipsparseCsrSetPointers, hipsparseDestroyCsrilu02Info, hipsparseXcsrsm2_zeroPivot]
    why: *binding
  - {library: rocSPARSE, names: [hipsparseDestroy], why: *ending}
  - {library: rocSPARSE, names: [hipsparseGetVersion], why: &version It only tells a version.}
  - {library: rocFFT, names: [hipfftGetVersion], why: *version}
  - {library: rocRAND, names: [hiprandGetVersion], why: *version}
  - {library: rocRAND, names: [hiprandGeneratePoisson], why: *binding}
