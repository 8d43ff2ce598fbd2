format: 2
title: Fetch zlib from where its old releases are kept
component: tensorflow
when: {version: [">=2.8, <=2.13"]}
symptom: >-
  Where TensorFlow's mirror fails, Bazel cannot download zlib: its site moves each release away when
  the next one appears.
links: [https://github.com/tensorflow/tensorflow/commit/76b9fa22857148a562f3d9b5af6843402a93c15b]
# Not tried on a release with the fault.
changes:
  - edit:
      files: &workspace [tensorflow/workspace2.bzl]
      pattern: &gone 'tf_mirror_urls\("https://zlib\.net/(zlib-[\d.]+\.tar\.gz)"\)(?! \+)'
      replace: '\g<0> + ["https://zlib.net/fossils/\1"]'
      unless: '\A(?![\s\S]*tf_mirror_urls\("https://zlib\.net/zlib-)'
checks:
  - {files: *workspace, lacks: *gone}
