format: 1
name: 3.5.1
extends: amd-3
version: 3.5.1
values: {directory: "3.5.1"}
