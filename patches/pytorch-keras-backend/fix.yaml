format: 2
title: Make Keras 3 compute with PyTorch
component: pytorch
when: {rocm: [5.7-debian], version: ["2.6"]}
symptom: >-
  `import keras` fails with "No module named 'tensorflow'", which is its default back end.
links: [https://keras.io/getting_started/]
tried_on: >-
  PyTorch 2.6.0 for gfx803, on the software GPU, with Keras 3.16.0.
changes:
  - run_env: {KERAS_BACKEND: torch}
