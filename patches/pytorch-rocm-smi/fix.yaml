format: 2
title: Link PyTorch to ROCm's SMI library
component: pytorch
when: {version: [">=2.8"]}
symptom: >-
  After the whole compile, `import torch` fails with "undefined symbol: rsmi_init". PyTorch calls that
  library without linking it, which goes unnoticed only where RCCL brings it along.
links: [https://github.com/pytorch/pytorch/issues/158725]
# Tried only on 2.6.0's file, which is older than the fault.
changes:
  - edit:
      files: &cmake [cmake/Dependencies.cmake]
      pattern: '^ *# ---\[ Kernel asserts$'
      before: "list(APPEND Caffe2_PUBLIC_HIP_DEPENDENCY_LIBS {{prefix}}/lib/librocm_smi64.so)\n"
checks: [{files: *cmake, contains: 'DEPENDENCY_LIBS \S+/librocm_smi64\.so'}]
