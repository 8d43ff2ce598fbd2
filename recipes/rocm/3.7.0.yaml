format: 1
name: 3.7.0
extends: amd-3
version: 3.7.0
values: {directory: "3.7"}
