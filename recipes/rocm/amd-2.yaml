# Up to 4.1: one suite for every Ubuntu, and packages that hold their own headers.
format: 2
name: amd-2
extends: amd
abstract: true
base: {image: "ubuntu:18.04", python: "3.6", installer_python: python3.8}
values: {suite: xenial}
disk_gb: 12
targets: [gfx803]
has_override: false
libraries:
  rocprim: {dev_packages: [rocprim]}
  hipcub: {dev_packages: [hipcub]}
  rocthrust: {dev_packages: [rocthrust]}
runtime:
  # The libraries' packages depend on rocm-dev, and MIOpen runs its compiler.
  - packages: [libstdc++-7-dev, python3-distutils, rocm-dev]
build:
  # Some of the compiler's scripts ask for /usr/bin/python.
  - packages: [python]
  # Earlier TensorFlow downloads a rocPRIM of its own.
  - {when: {rocm: [">=2.9"]}, packages: [rocprim]}
