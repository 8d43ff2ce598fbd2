format: 2
title: Give CuPy's dense2csc room to count each column
component: cupy
when: {version: ["13"]}
symptom: >-
  For a matrix with more columns than rows, cupyx.cusparse.dense2csc writes beyond its counts. It
  silently changes other arrays, or fails with HIPSPARSE_STATUS_INTERNAL_ERROR.
links: [https://github.com/cupy/cupy/blob/v13.6.0/cupyx/cusparse.py]
tried_on: cupy-13.6.0.tar.gz
changes:
  - diff: count-columns.patch
