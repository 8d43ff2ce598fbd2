format: 1
name: 5.7.1
extends: amd-5
version: 5.7.1
values: {directory: "5.7.1", suite: jammy}
base: {image: "ubuntu:22.04", python: "3.10"}
targets: [gfx803]
