format: 1
name: 3.8.0
extends: amd-3
version: 3.8.0
values: {directory: "3.8"}
