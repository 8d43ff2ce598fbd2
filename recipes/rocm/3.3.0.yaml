format: 1
name: 3.3.0
extends: amd-3
version: 3.3.0
values: {directory: "3.3"}
