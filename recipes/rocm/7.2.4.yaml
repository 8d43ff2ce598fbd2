format: 1
name: 7.2.4
extends: amd-5
version: 7.2.4
values: {directory: "7.2.4", suite: noble}
base: {image: "ubuntu:24.04", python: "3.12"}
libraries: {hipblaslt: {packages: [hipblaslt]}}
