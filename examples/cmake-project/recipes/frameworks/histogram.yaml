format: 2
name: histogram
extends: ctest
components: [histogram]
releases:
  - {version: "1.0", rocm: [5.7-debian], python: ["3.13"], sources: {histogram: {path: ../..}}}
