format: 2
title: Add the missing Navi GPUs to rocPRIM's list
component: rocm
when: {rocm: [">=5.4, <6.1"], gfx: ["gfx103[2-6]", gfx1103]}
symptom: >-
  Whatever uses rocPRIM fails to compile with "Invalid dpp_ctrl value", as it assumes that any GPU
  that it does not list has row broadcasts.
links: [https://github.com/ROCm/rocPRIM/issues/452]
tried_on: >-
  ROCm 5.4.0's, 5.7.0's and 6.0.0's headers, from tensorflow-rocm. The macro changes for the card,
  and not for gfx906.
changes:
  - edit:
      files: &header [include/rocprim/config.hpp]
      pattern: '^#if ?\(__gfx1010__'
      after: " || __gfx1032__ || __gfx1033__ || __gfx1034__ || __gfx1035__ || __gfx1036__ || __gfx1103__"
checks: [{files: *header, contains: '__gfx1103__[^#]*#define ROCPRIM_NAVI 1'}]
