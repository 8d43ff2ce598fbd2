format: 1
name: 7.1.1
extends: amd-5
version: 7.1.1
values: {directory: "7.1.1", suite: noble}
base: {image: "ubuntu:24.04", python: "3.12"}
libraries: {hipblaslt: {packages: [hipblaslt]}}
