format: 1
name: amd-5
extends: amd
abstract: true
disk_gb: 30
targets: [gfx900, gfx906, gfx908, gfx90a, gfx1010, gfx1011, gfx1012, gfx1030]
libraries:
  rocsolver: {packages: [rocsolver]}
  hipsolver: {packages: [hipsolver]}
  hipfft: {packages: [hipfft]}
