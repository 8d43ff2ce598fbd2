format: 2
title: Keep rocPRIM's DPP instructions off Navi on ROCm 3
component: rocm
when: {rocm: [">=3.5, <3.9"], gfx: ["gfx101*"]}
symptom: >-
  Whatever uses rocPRIM's scans or reductions fails to compile with "Invalid dpp_ctrl value". These
  releases are refused for Navi, so this applies only under --allow-unsupported.
links: [https://github.com/ROCm/rocPRIM/issues/180]
tried_on: >-
  ROCm 3.5.0's and 3.7.0's headers, from tensorflow-rocm 2.2.0 and 2.3.0. The macro changes for the
  card, and not for gfx906.
changes:
  - edit:
      files: &header [rocprim/include/rocprim/config.hpp, include/rocprim/config.hpp]
      find: "#ifdef ROCPRIM_DISABLE_DPP"
      replace: "#if defined(ROCPRIM_DISABLE_DPP) || __gfx1010__ || __gfx1011__ || __gfx1012__"
checks: [{files: *header, contains: 'DISABLE_DPP\) \|\| __gfx1010__'}]
