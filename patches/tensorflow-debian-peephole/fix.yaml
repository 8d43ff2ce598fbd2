format: 2
title: Add the peepholes to the block LSTM's gradient only once
component: tensorflow
when: {rocm: [5.7-debian]}
symptom: >-
  With use_peephole, the gradients of BlockLSTM and LSTMBlockCell are silently wrong on the GPU.
links: [https://github.com/tensorflow/tensorflow/blob/v2.14.1/tensorflow/core/kernels/rnn/lstm_ops_gpu.cu.cc]
tried_on: TensorFlow 2.14.1's source, as Debian has it
changes:
  - diff: once.patch
