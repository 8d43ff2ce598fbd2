format: 1
name: 7.0.2
extends: amd-5
version: 7.0.2
values: {directory: "7.0.2", suite: noble}
base: {image: "ubuntu:24.04", python: "3.12"}
libraries: {hipblaslt: {packages: [hipblaslt]}}
