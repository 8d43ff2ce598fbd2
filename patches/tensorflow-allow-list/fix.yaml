format: 2
title: Add the card to TensorFlow's list of supported targets
component: tensorflow
when:
  except_rocm: [5.7-debian]
  version: [">=2.9, <=2.14"]
  gfx: [gfx8*, "gfx90[2-579c]", gfx101*, "gfx103[1-9]", gfx11*, gfx12*]
symptom: >-
  TensorFlow logs "Ignoring visible gpu device ... with AMDGPU version" and runs on the CPU,
  although it holds kernels for the card.
links: [https://github.com/xuhuisheng/rocm-gfx803/issues/33]
doubt: The card is accepted, but AMD left it out of this release and may never have tested it.
tried_on: >-
  device_description.h in AMD's wheels 2.9.1, 2.11.0.540, 2.13.0.570 and 2.14.0.600, and in
  tensorflow_2.14.1+dfsg.orig.tar.xz. The wheels' edited lists were compiled.
changes:
  - edit:
      # It moved in 2.11.
      files: &header [tensorflow/stream_executor/device_description.h,
                      tensorflow/compiler/xla/stream_executor/device_description.h]
      pattern: '\bsupported_gfx_versions\(\)\s*(?:const\s*)?\{\s*return\s*\{'
      after: "{{gfx_quoted}},"
checks:
  - files: *header
    contains: '\bsupported_gfx_versions\(\)[^;]*return\s*\{{{gfx_quoted}},'
