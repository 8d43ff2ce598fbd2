format: 1
name: 3.9.0
extends: amd-3
version: 3.9.0
values: {directory: "3.9"}
