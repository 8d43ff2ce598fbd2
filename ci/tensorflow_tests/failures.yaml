# Why tests fail. A failure takes the first cause of which one glob matches its name, and whose
# pattern is found in its message. `fault` is emulator, image or upstream. Model-labelled.
causes:
  - fault: image
    why: float64 convolutions run on the CPU, which refuses channels first
    tests: ["*::Conv?DTest.*_NC*_double_*"]
    message: only supports the NHWC tensor format
  - fault: upstream
    why: the host code for the GPU does not refuse the invalid arguments that the CPU's does
    tests:
      - "*::PoolingTest.testAvgPoolGradInvalidStrideRaiseErrorProperly"
      - "*::PoolingTest.testAvgPoolGradOutputMemoryOutOfBounds"
      - "*::SparseSliceOpTest.testNegativeSize"
    message: InvalidArgumentError not raised
  - fault: upstream
    why: the kernel writes nothing for an invalid index, and the test expects fresh memory to be zero
    tests: ["*::SparseFillEmptyRowsTest.testSparseFillEmptyRowsGradInvalidReverseIndexMap"]
    message: nan location mismatch
