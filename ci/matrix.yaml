# The nightly matrix; docs/matrix.md explains it. What an entry leaves open is chosen as
# `rocmbuild build` chooses it, so the cells follow the recipes.
format: 1
runner: ubuntu-24.04

include:
  - {rocm: "3.5", gfx: gfx803}

axes:
  gfx: [gfx803, gfx900, gfx906, gfx1010, gfx1030]
  framework: [tensorflow, pytorch]
