format: 2
title: Compile PyTorch 2.3 without AOTriton
component: pytorch
when: {version: ["2.3"]}
symptom: >-
  Near its end the compile stops with "aotriton/flash.h: No such file or directory". This release asks
  for AOTriton even when flash attention is off. A revision that does not stays as it is.
links: [https://github.com/pytorch/pytorch/issues/125230]
# Not tried on 2.3.1's files. It leaves 2.6.0's unchanged.
changes:
  - edit:
      files: &source [aten/src/ATen/native/transformers/cuda/sdp_utils.cpp]
      # Each block that uses AOTriton within two lines, with no guard of its own.
      pattern: &unguarded '^#if USE_ROCM$(?=\n(?: .*\n)?.*aotriton[/:])'
      after: " && defined(USE_FLASH_ATTENTION)"
      every: true
      unless: '\A(?![\s\S]*^#if USE_ROCM\n(?: .*\n)?.*aotriton[/:])'
  - edit:
      files: &cmake [cmake/Dependencies.cmake]
      pattern: &always '^ {4}include\(\S+/External/aotriton\.cmake\)$'
      replace: 'if(USE_FLASH_ATTENTION)\n  \g<0>\nendif()'
      unless: '\A(?![\s\S]*^ {4}include\(\S+/External/aotriton\.cmake\)$)'
checks:
  - {files: *source, lacks: *unguarded}
  - {files: *cmake, lacks: *always}
