format: 1
name: 5.0.2
extends: amd-5
version: 5.0.2
values: {directory: "5.0.2", suite: ubuntu}
base: {image: "ubuntu:20.04", python: "3.8"}
targets: [gfx803]
