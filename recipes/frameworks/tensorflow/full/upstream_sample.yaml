# Of each file, tests are taken unaltered, in the order of their names' hashes, until `tests` of
# them have launched a kernel or they have used `seconds` of CPU. `only` is a pattern for their
# names. Paths start in the source's folder `tensorflow`.

# Of CPU, for one test. One that takes longer is given up.
timeout: 10
# The reasons are model-labelled.
left_out:
  - "*.test_session"
  - "*Benchmark*"
  # float64 convolutions run on the CPU, which refuses channels first.
  - "Conv?DTest.*_NC*_double_*"
  # The host code for the GPU does not refuse the invalid arguments that the CPU's does.
  - PoolingTest.testAvgPoolGradInvalidStrideRaiseErrorProperly
  - PoolingTest.testAvgPoolGradOutputMemoryOutOfBounds
  - SparseSliceOpTest.testNegativeSize
  # The kernel writes nothing for an invalid index, and the test expects fresh memory to be zero.
  - SparseFillEmptyRowsTest.testSparseFillEmptyRowsGradInvalidReverseIndexMap

groups:
  # These have hundreds of short cases.
  - {tests: 400, seconds: 55, files: [python/kernel_tests/math_ops/matmul_op_test.py]}
  - tests: 250
    seconds: 30
    files:
      - python/kernel_tests/math_ops/bincount_op_test.py
      - python/kernel_tests/nn_ops/pooling_ops_test.py
      - python/kernel_tests/array_ops/array_ops_test.py
      - python/kernel_tests/linalg/svd_op_test.py
      - python/kernel_tests/data_structures/list_ops_test.py
      - python/kernel_tests/variables/resource_variable_ops_test.py
  - {tests: 30, seconds: 5, only: FillEmptyRows, files: [python/kernel_tests/sparse_ops/sparse_ops_test.py]}
  - {tests: 30, seconds: 5, only: "testBasic|testBatch|testEmpty", timeout: 60,
     files: [python/kernel_tests/linalg/cholesky_op_test.py]}
  - {tests: 30, seconds: 5, only: "PopulationCount|Invert", files: [python/ops/bitwise_ops_test.py]}
  - {tests: 30, seconds: 5, only: "InferenceShape[12]$|TrainingShape[12]$", timeout: 30,
     files: [python/ops/nn_fused_batchnorm_test.py]}
  # For the files that define their own kernels, where upstream's meet the fork's host code.
  - tests: 30
    seconds: 5
    files:
      - python/kernel_tests/array_ops/concat_op_test.py
      - python/kernel_tests/array_ops/depthtospace_op_test.py
      - python/kernel_tests/array_ops/diag_op_test.py
      - python/kernel_tests/array_ops/gather_nd_op_test.py
      - python/kernel_tests/array_ops/inplace_ops_test.py
      - python/kernel_tests/array_ops/manip_ops_test.py
      - python/kernel_tests/array_ops/matrix_band_part_op_test.py
      - python/kernel_tests/array_ops/scatter_nd_ops_test.py
      - python/kernel_tests/array_ops/spacetobatch_op_test.py
      - python/kernel_tests/array_ops/spacetodepth_op_test.py
      - python/kernel_tests/array_ops/split_op_test.py
      - python/kernel_tests/data_structures/dynamic_partition_op_test.py
      - python/kernel_tests/data_structures/dynamic_stitch_op_test.py
      - python/kernel_tests/math_ops/bucketize_op_test.py
      - python/kernel_tests/math_ops/clip_ops_test.py
      - python/kernel_tests/math_ops/in_topk_op_test.py
      - python/kernel_tests/math_ops/transpose_op_test.py
      - python/kernel_tests/nn_ops/bias_op_test.py
      - python/kernel_tests/nn_ops/morphological_ops_test.py
      - python/kernel_tests/nn_ops/pooling_ops_3d_test.py
      - python/kernel_tests/nn_ops/relu_op_test.py
      - python/kernel_tests/nn_ops/softmax_op_test.py
      - python/kernel_tests/random/multinomial_op_test.py
      - python/kernel_tests/random/parameterized_truncated_normal_op_test.py
      - python/kernel_tests/random/stateful_random_ops_test.py
      - python/kernel_tests/sparse_ops/sparse_concat_op_test.py
      - python/kernel_tests/sparse_ops/sparse_reorder_op_test.py
      - python/kernel_tests/sparse_ops/sparse_reshape_op_test.py
      - python/kernel_tests/sparse_ops/sparse_slice_op_test.py
      - python/kernel_tests/sparse_ops/sparse_split_op_test.py
      - python/kernel_tests/sparse_ops/sparse_tensor_dense_matmul_op_test.py
      - python/kernel_tests/sparse_ops/sparse_to_dense_op_py_test.py
      - python/kernel_tests/numerics_test.py
      - python/ops/rnn_grad_test.py
      - python/training/training_ops_test.py
      - python/debug/lib/debug_v2_ops_test.py
  - {tests: 30, seconds: 5, only: "Range",
     files: [python/kernel_tests/array_ops/init_ops_test.py]}
  - {tests: 30, seconds: 5, only: "NonMaxSuppression|ResizeImagesV2Test.testResize(Up|Down)$",
     files: [python/ops/image_ops_test.py]}
  - {tests: 30, seconds: 5, only: "CropAndResize|Bilinear|Nearest",
     files: [python/ops/image_grad_test.py]}
  # ROCm's libraries, and the one in MIOpen's place.
  - tests: 40
    seconds: 10
    files:
      - python/kernel_tests/signal/fft_ops_test.py
      - python/kernel_tests/signal/dct_ops_test.py
      - python/kernel_tests/linalg/lu_op_test.py
      - python/kernel_tests/linalg/qr_op_test.py
      - python/kernel_tests/linalg/self_adjoint_eig_op_test.py
      - python/kernel_tests/linalg/matrix_inverse_op_test.py
      - python/kernel_tests/linalg/matrix_solve_op_test.py
      - python/kernel_tests/linalg/matrix_triangular_solve_op_test.py
      - python/kernel_tests/linalg/einsum_op_test.py
      - python/kernel_tests/linalg/linalg_ops_test.py
      - python/kernel_tests/linalg/sparse/csr_sparse_matrix_ops_test.py
      - python/kernel_tests/math_ops/batch_matmul_op_test.py
      - python/kernel_tests/nn_ops/conv_ops_test.py
      - python/kernel_tests/nn_ops/conv_ops_3d_test.py
      - python/kernel_tests/nn_ops/depthwise_conv_op_test.py
      - python/kernel_tests/nn_ops/lrn_op_test.py
      - python/kernel_tests/nn_ops/ctc_loss_op_test.py
  # Kernels from the fork's headers, and generated ones.
  - tests: 30
    seconds: 5
    files:
      - python/kernel_tests/array_ops/cast_op_test.py
      - python/kernel_tests/array_ops/gather_op_test.py
      - python/kernel_tests/array_ops/one_hot_op_test.py
      - python/kernel_tests/array_ops/pad_op_test.py
      - python/kernel_tests/array_ops/reverse_sequence_op_test.py
      - python/kernel_tests/array_ops/scatter_ops_test.py
      - python/kernel_tests/array_ops/slice_op_test.py
      - python/kernel_tests/array_ops/unique_op_test.py
      - python/kernel_tests/array_ops/where_op_test.py
      - python/kernel_tests/math_ops/argmax_op_test.py
      - python/kernel_tests/math_ops/cwise_ops_binary_test.py
      - python/kernel_tests/math_ops/cwise_ops_unary_test.py
      - python/kernel_tests/math_ops/cwise_ops_test.py
      - python/kernel_tests/math_ops/reduction_ops_test.py
      - python/kernel_tests/math_ops/segment_reduction_ops_test.py
      - python/kernel_tests/math_ops/topk_op_test.py
      - python/kernel_tests/nn_ops/xent_op_test.py
      - python/kernel_tests/sparse_ops/sparse_xent_op_test.py
      - python/kernel_tests/random/random_ops_test.py
  # What programs are made of.
  - tests: 60
    seconds: 8
    files:
      - python/kernel_tests/array_ops/batch_gather_op_test.py
      - python/kernel_tests/array_ops/constant_op_test.py
      - python/kernel_tests/array_ops/shape_ops_test.py
      - python/kernel_tests/data_structures/tensor_array_ops_test.py
      - python/kernel_tests/distributions/bernoulli_test.py
      - python/kernel_tests/distributions/laplace_test.py
      - python/kernel_tests/distributions/normal_test.py
      - python/kernel_tests/distributions/uniform_test.py
      - python/kernel_tests/math_ops/confusion_matrix_test.py
      - python/kernel_tests/metrics_test.py
      - python/kernel_tests/nn_ops/losses_test.py
  # XLA.
  - tests: 15
    seconds: 12
    flags: [--test_device=XLA_GPU, "--types=DT_FLOAT,DT_INT32"]
    env: {TF_XLA_FLAGS: --tf_xla_enable_xla_devices}
    files:
      - compiler/tests/conv2d_test.py
      - compiler/tests/reduce_ops_test.py
      - compiler/tests/scan_ops_test.py
      - compiler/tests/sort_ops_test.py
      - compiler/tests/gather_test.py
      - compiler/tests/ternary_ops_test.py
