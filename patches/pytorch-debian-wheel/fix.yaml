format: 2
title: Make a wheel, not a system package, of Debian's PyTorch source
component: pytorch
when: {rocm: [5.7-debian], version: ["2.6"]}
symptom: >-
  With Debian's patches the wheel holds each library three times, `import torch` does not find them,
  and the version ends in "+debian", from which applications conclude that the GPU is NVIDIA's.
links: [https://sources.debian.org/patches/pytorch/2.6.0%2Bdfsg-7/]
tried_on: Debian's PyTorch 2.6.0+dfsg-7
changes:
  - diff: wheel.patch
  - diff: quiet.patch
