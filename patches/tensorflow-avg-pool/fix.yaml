format: 2
title: Pass the left padding to the gradient of average pooling
component: tensorflow
when: {except_rocm: [5.7-debian]}
symptom: >-
  With padding="same" and channels last, the gradient is silently wrong wherever the left padding
  differs from the top one, as for a 3x3 window with stride 2 on an image of 9x10.
links: [https://github.com/tensorflow/tensorflow/blob/v2.14.1/tensorflow/core/kernels/avgpooling_op_gpu.cu.cc]
tried_on: TensorFlow 2.14.1's source, edited but not compiled; the anchor was also read in earlier revisions
changes:
  - edit:
      files: &kernel [tensorflow/core/kernels/avgpooling_op_gpu.cu.cc]
      unless: 'pad_t,\s+pad_l,\s+bottom_diff'
      pattern: '(pad_t,\s+)pad_t(,\s+bottom_diff)'
      replace: '\1pad_l\2'
checks:
  - {files: *kernel, lacks: 'pad_t,\s+pad_t'}
