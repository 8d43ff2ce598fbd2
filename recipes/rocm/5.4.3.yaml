format: 1
name: 5.4.3
extends: amd-5
version: 5.4.3
values: {directory: "5.4.3", suite: focal}
base: {image: "ubuntu:20.04", python: "3.8"}
targets: [gfx803]
