format: 1
runner: ubuntu-24.04
include:
  - {framework: kept, gfx: gfx803, runner: [self-hosted, rx580], disk_gb: 1}
axes:
  framework: [kept]
  gfx: [gfx900, gfx1010, gfx1100]
exclude:
  - {gfx: gfx900}
