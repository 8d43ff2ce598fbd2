format: 1
name: rocsparse
extends: cmake
title: rocSPARSE
file: librocsparse.so
build:
  - libraries: [rocprim]
    packages: [gfortran]
    args: [-DBUILD_CLIENTS_SAMPLES=OFF]
