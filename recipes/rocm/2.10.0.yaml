format: 1
name: 2.10.0
extends: amd-3
version: 2.10.0
values: {directory: "2.10.0"}
prefix: /opt/rocm
