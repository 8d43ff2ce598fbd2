format: 2
title: Keep a double whole when lanes exchange it
component: amd-wheel
when: {rocm: [5.7-debian]}
symptom: >-
  In float64, the filter's gradient of a depthwise convolution on small images is silently wrong.
  TensorFlow's shuffles for ROCm convert a double to an unsigned integer and back.
links: [https://github.com/tensorflow/tensorflow/blob/v2.14.1/tensorflow/core/util/gpu_device_functions.h]
tried_on: AMD's wheel of tensorflow-rocm 2.14.0.600
changes:
  - diff: bits.patch
