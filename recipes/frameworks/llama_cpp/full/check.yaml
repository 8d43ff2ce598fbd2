when: {version: [">=0.3.38"]}
env:
  # ggml's kernels rely on padding, and this shows where there is none.
  ROCMBUILD_EMULATE_BOUNDS: "1"
  TEST_ARG_HARDWARE_CONCURRENCY: "1"

files:
  operators: {timeout: 1800}
  real_model:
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

unreached:
  - library: ggml
    names:
      - flash_attn_ext_f16
      - flash_attn_mask_to_sparse_indices
      - flash_attn_stream_k_fixup_*
      - ggml_cuda_gated_delta_net_mma::*
      - lightning_indexer_kernel_mma
    why: Only a GPU with matrix cores is given them.
  - library: ggml
    names: [cumsum_cub_kernel, init_indices, init_offsets]
    why: Only a build with NVIDIA's CUB launches them.
  - library: ggml
    names: [ggml_cuda_ar_*]
    why: They add up the results of several GPUs.
  - library: ggml
    names: [soft_max_f32_parallelize_cols]
    why: It needs a cooperative launch, which the software GPU lacks.
