format: 2
title: Count the padding in average pooling's gradient for channels-last tensors
component: pytorch
when: {version: [">=1.7"]}
symptom: With padding and channels_last, the gradient of AvgPool2d is silently wrong, on every GPU.
links: [https://github.com/pytorch/pytorch/issues/188344]
tried_on: >-
  PyTorch 2.6.0, whose gradients on the software GPU are wrong before and right after. It also
  applies to 1.13.1.
changes:
  - edit:
      files: &kernels [aten/src/ATen/native/cuda/AveragePool2d.cu]
      pattern: &unpadded '( w = \(index / channels\) % width)(;\n.* % height);'
      replace: '\1 + pad_w\2 + pad_h;'
      unless: '\(index / channels\) % width \+ pad_w'
checks: [{files: *kernels, lacks: *unpadded}]
