format: 2
name: 1.9.3
extends: 2.10.0
version: 1.9.3
