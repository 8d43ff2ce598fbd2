format: 2
name: 2.4.0
extends: 2.10.0
version: 2.4.0
values: {directory: "2.4"}

warnings:
  # ROCT-Thunk-Interface's src/topology.c lacks the id.
  - when: {gfx: [gfx803]}
    text: This ROCm does not find an RX 580 2048SP or RX 590 GME (PCI id 6fdf). For those, choose a later one.
