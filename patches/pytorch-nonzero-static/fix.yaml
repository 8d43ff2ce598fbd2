format: 2
title: Let nonzero_static take an empty tensor
component: pytorch
when: {version: ["2.6"]}
symptom: The process ends with "Floating point exception".
links: [https://github.com/pytorch/pytorch/blob/v2.6.0/aten/src/ATen/native/cuda/Nonzero.cu]
tried_on: PyTorch 2.6.0, on the software GPU
changes:
  - edit:
      files: &kernels [aten/src/ATen/native/cuda/Nonzero.cu]
      find: "  if (out.numel() == 0) return;\n"
      after: "  if (self.numel() == 0) return (void)out.fill_(fill_value);\n"
checks: [{files: *kernels, contains: 'out\.fill_'}]
