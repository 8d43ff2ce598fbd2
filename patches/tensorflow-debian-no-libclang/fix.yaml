format: 2
title: Do not require libclang, which TensorFlow never imports
component: amd-wheel
when: {rocm: [5.7-debian]}
symptom: pip installs a copy of clang with the wheel, which makes the image larger and serves nothing.
links: [https://pypi.org/project/tensorflow-rocm/2.14.0.600/]
tried_on: AMD's wheel of tensorflow-rocm 2.14.0.600
changes:
  - diff: requirement.patch
