# The cases were written for PyTorch 2.6. The causes of known failures are model-labelled.
shared: [rocsolver]
files:
  applications:
    when: {rocm: [5.7-debian]}
    online: it downloads transformers, diffusers, Keras, ComfyUI's kernels and a language model
    requirements:
      [absl-py==2.5.1, accelerate==1.16.0, annotated-doc==0.0.7, annotated-types==0.9.0,
       anyio==4.17.0, certifi==2026.10.19.post1, charset-normalizer==3.5.3, click==8.5.1,
       comfy-kitchen==0.2.44, diffusers==0.44.0, h11==0.16.0, h5py==3.16.0, hf-xet==1.8.2,
       httpcore2==2.18.4, httpx2==2.18.4, huggingface-hub==2.8.0, idna==3.22,
       importlib-metadata==10.2.0, keras==3.16.0, kernels==0.19.3, lazy-importer==0.1.0,
       markdown-it-py==4.4.0, mdurl==0.1.2, ml-dtypes==0.7.0, namex==0.1.0, optree==0.20.0,
       packaging==25.0, peft==0.22.0, psutil==7.0.0, pydantic-core==2.50.5, pydantic==2.14.4,
       pygments==2.21.1, pyyaml==6.0.2, regex==2026.12.32, requests==2.34.2, rich==15.0.0,
       safetensors==0.8.0, shellingham==1.5.4, tokenizers==0.23.3, tomlkit==0.15.3, tqdm==4.70.2,
       transformers==5.27.1, truststore==0.10.5, typer==0.31.1, typing-inspection==0.4.5,
       urllib3==2.8.1, zipp==4.1.2]
  features: {when: {rocm: [5.7-debian]}}
  attention: {when: {rocm: [5.7-debian]}}
  convolutions: {when: {rocm: [5.7-debian]}}

kernels:
  torch: {files: ["{site}/torch/lib/libtorch_hip.so"]}
  layers: {files: ["/usr/lib/*/librocmbuild-layers.so"]}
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
  - library: torch
    names: ["at::native::adaptive_average_gradinput"]
    why: PyTorch always takes its atomic twin.
  - library: torch
    names: ["at::native::max_unpooling?d_backward_kernel"]
    why: No operator calls it. The gradient is a gather.
  - library: torch
    names: ["at::native::tinygemm_m16n8k16_chunk_kernel", "at::native::matrix_to_m16n8k16_Bint4_layout"]
    why: Its operator refuses every GPU before the MI200.
  - library: torch
    names: ["at::native::unpack_cudnn"]
    why: Only cuDNN's attention launches it.
  - library: torch
    names: ["at::native::sampleMultinomialOnce"]
    why: multinomial draws a single sample by argmax instead.
  - library: torch
    names: ["at::native::remove_padding"]
    why: Its one caller passes only ranks that have kernels of their own.
  - library: torch
    names: ["at::native::CatArrayBatchedCopy_aligned16_contig"]
    why: On ROCm, cat never takes its inputs for aligned.
  - library: torch
    names: [indexing_backward_kernel]
    why: On ROCm, indexing_backward_kernel_rocm takes its place.
  - library: torch
    names: ["rocprim::detail::device_merge_sort_compile_time_verifier"]
    why: It holds only assertions for the compiler, and is never launched.
  - library: torch
    names: ["rocprim::detail::segmented_sort_small_or_medium_kernel"]
    why: It is for short rows, and PyTorch passes only rows of more than 4,096 elements.
  - library: rocBLAS
    names: ["hipblas?gelsBatched"]
    why: On ROCm, lstsq goes through a QR factorisation.
  - library: rocSOLVER
    names: ["hipsolverDn*evj*", "hipsolverDn?potrfBatched"]
    why: PyTorch chooses it only with cuSOLVER.
  - library: rocSOLVER
    names: ["hipsolverDn?gesvd", "hipsolverDn?gesvd_bufferSize"]
    why: On ROCm it is only a fallback, for when Jacobi's method does not converge.
  - library: rocSPARSE
    names: [hipsparseSbsrmm]
    why: PyTorch multiplies blocks of floats by its own code.
  - library: rocSPARSE
    names: [hipsparseCsrSetStridedBatch, hipsparseDnMatSetStridedBatch]
    why: PyTorch refuses to multiply a stack of CSR matrices.
  - library: rocSPARSE
    names: [hipsparseCreateIdentityPermutation, "hipsparseXc??sort*"]
    why: PyTorch has a binding for it, which no operator uses.
  - {library: rocSPARSE, names: [hipsparseDestroy], why: &ending It frees a handle at the end.}
  - {library: rocSOLVER, names: [hipsolverDnDestroy], why: *ending}

failures:
  - cases: ["samples::linalg.ldl_solve*"]
    message: "requires compiling PyTorch with (MAGMA|cuSOLVER)"
    kind: refused
    why: It needs MAGMA or cuSOLVER, and says so.
  - cases: ["samples::argsort[float16]"]
    message: not equal
    kind: case
    why: Equal values may come in any order.
  - cases: ["samples::linspace*[int64]"]
    message: 'Mismatched elements: \d / 50.*\n.*difference: 1 '
    kind: case
    why: A step lands on a whole number, and the two devices round it differently.
  - cases: ["sparse::csr_solve*"]
    message: "requires compiling PyTorch with at least CUDA"
    kind: refused
    why: On ROCm, PyTorch solves only sparse triangles that are stored in blocks.
  - cases: ["sparse::empty_product"]
    message: hipsparseCsrSetPointers
    kind: refused
    why: hipSPARSE refuses a product of two CSR matrices that has no entries.
  - cases: ["samples::logcumsumexp[float32]"]
    message: 'Mismatched elements: \d / 125.*\n.*difference: 0\.00'
    kind: case
    why: The sample holds 10,000, beside which a float's gradient has only three digits.
