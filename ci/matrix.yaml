# The nightly matrix; docs/publishing.md explains it. What is proven comes first.
format: 1
runner: ubuntu-24.04

include:
  - {rocm: 5.7-debian, framework: cupy, gfx: gfx803, disk_gb: 16}
  - {rocm: 5.7-debian, framework: cupy, gfx: gfx1010, disk_gb: 16}
  - {rocm: 5.7-debian, framework: pytorch, gfx: gfx803, disk_gb: 20, shards: 2}
  # Neither has been built, so their disk is the recipes' estimate.
  - {rocm: "3.5", gfx: gfx803, wheel: tensorflow-rocm==2.2.0, disk_gb: 12}
  - {rocm: "3.5", gfx: gfx803, disk_gb: 52, shards: 4}
