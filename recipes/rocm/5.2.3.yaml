format: 1
name: 5.2.3
extends: amd-5
version: 5.2.3
values: {directory: "5.2.3", suite: ubuntu}
base: {image: "ubuntu:20.04", python: "3.8"}
targets: [gfx803]
