# The causes of known failures are model-labelled.
when: {rocm: [5.7-debian]}
shared: [rocsolver]
env: {TF_CPP_MIN_LOG_LEVEL: "2", TF_NUM_INTRAOP_THREADS: "1", TF_NUM_INTEROP_THREADS: "1"}
files:
  upstream:
    online: it downloads TensorFlow's own tests
    source: tensorflow
    requirements: [portpicker==1.6.0, pyyaml==6.0.2, scipy==1.11.4]
    timeout: 3600

kernels:
  TensorFlow: {files: ["{site}/tensorflow/libtensorflow_*.so.2"], strip: "_GPU_DT_\\w+"}
  layers: {files: ["/usr/lib/*/libMIOpen.so*"]}
  # An overlay's file has one more number than the library behind it.
  our products: {files: ["/usr/lib/*/librocblas.so.*.*.1"]}
  our rocSOLVER: {files: ["/usr/lib/*/librocsolver.so.*.*.1"]}

routines:
  callers: ["{site}/tensorflow/libtensorflow_*.so.2"]
  libraries:
    rocBLAS: {files: ["/usr/lib/*/librocblas.so.*"]}
    rocSOLVER: {files: ["/usr/lib/*/librocsolver.so.*", "/usr/lib/*/libhipsolver.so.*"]}
    rocSPARSE: {files: ["/usr/lib/*/librocsparse.so.*", "/usr/lib/*/libhipsparse.so.*"]}
    rocFFT: {files: ["/usr/lib/*/librocfft.so.*", "/usr/lib/*/libhipfft.so.*"]}

unreached:
  - library: our rocSOLVER
    names: [unit_backward_substitution_kernel, "conj_unit_*"]
    why: Only getrs with a transposed matrix launches it, and that routine stays Debian's.
  - library: TensorFlow
    names: ["*::device_merge_sort_compile_time_verifier"]
    why: It holds assertions for the compiler, and nothing launches it.
  - library: TensorFlow
    names: ["Eigen::*HalfFloat"]
    why: Eigen's host code never chooses it, as only the GPU's pass has packets of halves.
  - library: TensorFlow
    names: ["*::launchInplaceBiasActivation_kernel"]
    why: Only a fused convolution launches it, and the GPU has no such operation.
  - library: TensorFlow
    names: ["*::BiasGradNCHW_Naive"]
    why: It is for more shared memory than there is, and with channels first none is asked for.
  - library: TensorFlow
    names: ["*::SegmentWeightsKernel"]
    why: It is for sparse segments, which AMD's host code leaves to the CPU.
  - library: TensorFlow
    names: ["*::ReluGradHalfKernel"]
    why: It is for unaligned tensors, and TensorFlow aligns them all.
  - library: rocBLAS
    names: ["*asum", "*axpy", "*copy", "*dgmm", "*dot*", "*nrm2", "*rot*", "*scal", "*swap", "rocblas_i*", "*geam",
            "*bmv", "*pmv", "*rmv", "*sv", "*ger*", "rocblas_?he*", "rocblas_?hp*", "rocblas_?sp*", "rocblas_?sy*",
            "*trmm", "rocblas_ctrsm*", "rocblas_ztrsm*", "rocblas_?gemm_batched"]
    why: &binding TensorFlow has a binding for it, which none of its GPU operations uses.
  - library: rocSOLVER
    names: ["*geqrf*", "*un?qr*", "*heevd*", "*getri*", hipsolverSetStream]
    why: *binding
  - library: rocSPARSE
    names: ["*csrmm*", "*csru2csr*", "hipsparseCcsrgeam2*", "hipsparseZcsrgeam2*"]
    why: *binding
  - {library: rocFFT, names: ["hipfftGetSize*", "hipfftMakePlan?d", "hipfftPlan*"], why: *binding}
  - {library: rocBLAS, names: [rocblas_destroy_handle], why: &ending It frees a handle at the end.}
  - {library: rocSOLVER, names: [hipsolverDestroy], why: *ending}
  - {library: rocSPARSE, names: [hipsparseDestroy], why: *ending}
  - {library: rocFFT, names: [hipfftDestroy], why: *ending}
