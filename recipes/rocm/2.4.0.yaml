format: 2
name: 2.4.0
extends: 2.10.0
version: 2.4.0
values: {directory: "2.4"}
