format: 2
name: 3.1.0
extends: 3.3.0
version: 3.1.0
prefix: /opt/rocm-3.1.0
values: {directory: "3.1"}
