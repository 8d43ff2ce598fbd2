format: 2
title: Add the card to TensorFlow's array of supported targets
component: tensorflow
# Also cards that some revisions list: the fork's branches drop targets as they move, and a second
# entry does no harm.
when:
  version: [">=2.15"]
  gfx: [gfx8*, "gfx90[0-79c]", gfx95*, gfx101*, "gfx103[1-9]", "gfx110[1-9]", "gfx11[1-9]*", gfx12*]
symptom: >-
  TensorFlow logs "Ignoring visible gpu device ... with AMDGPU version" and runs on the CPU,
  although it holds kernels for the card.
links: [https://github.com/xuhuisheng/rocm-gfx803/issues/33]
tried_on: device_description.h in the tensorflow-cpu wheels 2.16.1, 2.18.1 and 2.19.1
changes:
  - edit:
      files: &header [third_party/xla/xla/stream_executor/device_description.h,
                      third_party/xla/xla/stream_executor/rocm/rocm_compute_capability.h]
      pattern: '\bkSupportedGfxVersions\s*\[\s*\]\s*=?\s*\{'
      after: "{{gfx_quoted}},"
checks:
  - files: *header
    contains: '\bkSupportedGfxVersions\s*\[\s*\]\s*=?\s*\{{{gfx_quoted}},'
