format: 1
gpus:
  gfx805:
    wave: 64
    runs_as: gfx803
    runs_as_note: This card is made up.
    products:
      - {names: [Kept 1000], pci_ids: ["6ffe"]}
