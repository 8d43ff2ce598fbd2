format: 1
name: 6.0.2
extends: amd-5
version: 6.0.2
values: {directory: "6.0.2", suite: jammy}
base: {image: "ubuntu:22.04", python: "3.10"}
targets: [gfx803]
libraries: {hipblaslt: {packages: [hipblaslt]}}
