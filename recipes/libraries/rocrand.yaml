format: 1
name: rocrand
extends: cmake
title: rocRAND
file: librocrand.so
build:
  - args: [-DBUILD_TEST=OFF]
  - when: {rocm: [5.7-debian]}
    args: [-DBUILD_HIPRAND=OFF]
