format: 2
title: Put the missing comma between gfx1030 and gfx1100
component: tensorflow
when: {except_rocm: [5.7-debian], version: ["2.14"], gfx: [gfx1030, gfx1100]}
symptom: >-
  TensorFlow ignores both cards, and names "gfx1030gfx1100" among the targets that it supports.
links: [https://github.com/ROCm/tensorflow-upstream/issues/2410]
tried_on: device_description.h in AMD's wheel 2.14.0.600
changes:
  - edit:
      files: &header [tensorflow/compiler/xla/stream_executor/device_description.h]
      pattern: &joined '"gfx1030"(?=\s*(?://.*)?\s*"gfx)'
      after: ","
      # Later commits have the comma.
      unless: '\A(?![\s\S]*"gfx1030"\s*(?://.*)?\s*"gfx)'
checks:
  - {files: *header, lacks: *joined}
