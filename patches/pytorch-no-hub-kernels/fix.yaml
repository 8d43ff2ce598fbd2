format: 2
title: Keep transformers from fetching GPU kernels from Hugging Face
component: pytorch
when: {rocm: [5.7-debian], version: ["2.6"]}
symptom: >-
  Offline, a model that is loaded straight onto the GPU raises a ValueError about aiter-rope.
  Online, transformers fetches kernels that were written for other cards and a newer ROCm.
links: [https://github.com/huggingface/transformers/blob/main/src/transformers/integrations/hub_kernels.py]
tried_on: >-
  PyTorch 2.6.0 for gfx803, on the software GPU, with transformers 5.27.1, offline.
changes:
  - run_env: {USE_HUB_KERNELS: "0"}
