format: 2
title: Make MIOpen's batch norm reduce through local memory on gfx101x
component: miopen
when: {gfx: ["gfx101*"]}
symptom: >-
  Training with batch norm stops with miopenStatusUnknownError, after "not a valid operand". Its
  kernels use row_bcast, which RDNA lacks, and MIOpen avoids that only from gfx1030 on.
links: [https://github.com/ROCm/MIOpen/issues/796]
warning: >-
  The fix miopen-navi-batch-norm has not been tried on AMD's own MIOpen. Where training batch norm
  still fails, set torch.backends.cudnn.enabled = False, or use Keras 2's BatchNormalization(fused=False).
tried_on: >-
  Debian's MIOpen 6.4.3. As gfx1010 on the software GPU, TensorFlow's training batch norm fails to
  compile before and is right after.
changes:
  - runtime_step:
      name: Switch MIOpen's batch norm to its portable sums
      file: portable_sums.py
      run: [python3, "{{file}}", "{{prefix}}/lib/libMIOpen.so"]
