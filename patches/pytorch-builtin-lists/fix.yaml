format: 2
title: Accept list[T] in the signatures of custom operators
component: pytorch
when: {version: ["2.6"]}
symptom: >-
  ComfyUI does not start: importing comfy-kitchen fails with "infer_schema(func): Parameter ... has
  unsupported type list[int]".
links: [https://github.com/pytorch/pytorch/blob/v2.6.0/torch/_library/infer_schema.py]
tried_on: >-
  PyTorch 2.6.0 for gfx803, on the software GPU, where comfy-kitchen 0.2.44 gives the CPU's results.
changes:
  - diff: lists.patch
