format: 2
title: Make the stream operators of roctracer 3.5 inline
component: rocm
when: {rocm: ["3.5"], framework: [tensorflow]}
symptom: >-
  Two source files that include roctracer_hip.h fail to link with "multiple definition of
  roctracer::hip_support::operator<<". TensorFlow has two such files in its profiler, from mid-2020.
links: [https://github.com/ROCm/tensorflow-upstream/issues/1033]
tried_on: >-
  ROCm 3.5.0's header, from tensorflow-rocm 2.2.0. Two files that include it link only afterwards.
changes:
  - edit:
      files: &header [roctracer/include/hip_ostream_ops.h, include/roctracer/hip_ostream_ops.h]
      pattern: '^std::ostream& operator<<'
      before: "inline "
      every: true
      unless: &inline '^inline std::ostream& operator<<'
checks: [{files: *header, contains: *inline}]
