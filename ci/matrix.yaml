# The nightly matrix; docs/publishing.md explains it. ci/renew_evidence.py builds the cells that are
# no trials in this order: the cheapest first, and a framework's together, as they share its cache.
format: 1
runner: ubuntu-24.04

include:
  - {rocm: 5.7-debian, framework: cupy, gfx: gfx803}
  - {rocm: 5.7-debian, framework: cupy, gfx: gfx1010}
  - {rocm: 5.7-debian, framework: cupy, gfx: gfx900}
  - {rocm: 5.7-debian, framework: cupy, gfx: gfx906}
  - {rocm: 5.7-debian, framework: cupy, gfx: gfx1030}
  - {rocm: 5.7-debian, framework: llama.cpp, gfx: gfx803}
  - {rocm: 5.7-debian, framework: llama.cpp, gfx: gfx1010}
  - {rocm: 5.7-debian, framework: tensorflow, gfx: gfx803}
  - {rocm: 5.7-debian, framework: tensorflow, gfx: gfx1010}
  - {rocm: 5.7-debian, framework: pytorch, gfx: gfx803, shards: 2}
  - {rocm: 5.7-debian, framework: pytorch, gfx: gfx1010, shards: 2}
  # These have never been compiled.
  - {rocm: 5.7-debian, framework: tensorflow, gfx: gfx906, trial: true}
  - {rocm: "3.5", gfx: gfx803, wheel: tensorflow-rocm==2.2.0, trial: true}
  - {rocm: "3.5", gfx: gfx803, shards: 4, trial: true}
