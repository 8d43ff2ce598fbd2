format: 2
title: Let RCCL compile for the targets that it is given
component: rccl
when: {rocm: [">=5.7, <6.1"]}
only_if_rebuilt: true
symptom: >-
  RCCL compiles for hours for a list of its own, and then fails the audit because the card is not on
  that list.
links: [https://github.com/ROCm/rccl/issues/958]
# Not tried on a release with the fault.
changes:
  - edit:
      files: &project [CMakeLists.txt]
      pattern: &forced '^(set\(AMDGPU_TARGETS .*) FORCE\)$'
      replace: '\1)'
      unless: '\A(?![\s\S]*^set\(AMDGPU_TARGETS .* FORCE\)$)'
checks: [{files: *project, lacks: *forced}]
