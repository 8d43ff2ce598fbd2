format: 2
title: Sum GroupNorm's weight gradients over 32 lanes, not over the whole wavefront
component: pytorch
when: {version: [">=1.7"]}
symptom: >-
  On cards with 64 lanes and a large batch (from 1.13, of more than 128), the gradients of GroupNorm's weight and bias
  are silently wrong: every other channel gets its neighbour's added.
links: [https://github.com/pytorch/pytorch/pull/178872]
tried_on: >-
  PyTorch 2.6.0, whose gradients on the software GPU are wrong before and right after. It also
  applies to 1.13.1.
changes:
  # The file's other sums are indented further, and are over a whole block.
  - edit:
      files: &kernels [aten/src/ATen/native/cuda/group_norm_kernel.cu]
      pattern: &whole '^  (sum[12]) = cuda_utils::WarpReduceSum<T_ACC>\(\1\);'
      replace: '  for (int lanes = kReduceTileSize / 2; lanes; lanes /= 2) \1 += WARP_SHFL_DOWN(\1, lanes);'
      every: true
      unless: ReduceSum32
checks: [{files: *kernels, lacks: *whole}]
