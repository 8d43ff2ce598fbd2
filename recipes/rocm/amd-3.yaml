format: 1
name: amd-3
extends: amd
abstract: true
base: {image: "ubuntu:18.04", python: "3.6", installer_python: python3.8}
values: {suite: xenial}
has_override: false
disk_gb: 12
targets: [gfx803, gfx900, gfx906]
libraries:
  rocprim: {dev_packages: [rocprim]}
  hipcub: {dev_packages: [hipcub]}
  rocthrust: {dev_packages: [rocthrust]}
runtime:
  - packages: [rocm-dev, python3-distutils]
