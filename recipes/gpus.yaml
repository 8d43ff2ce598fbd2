# PCI ids: ROCm/rocminfo `rocm_agent_enumerator` and libdrm `amdgpu.ids`. From gfx1036 on, the target
# is inferred from the product. Features and generics: LLVM's AMDGPUUsage and ROCR-Runtime `isa.cpp`.
#
# `runs_as` names the sibling whose code the card runs safely under HSA_OVERRIDE_GFX_VERSION.
# Overrides that merely seem to work (gfx101x as gfx1030, gfx906 as gfx900, any gfx11) stay out.
format: 1
gpus:
  gfx701:
    wave: 64
    products:
      - {names: [R9 290, R9 290X, R9 390, R9 390X, Hawaii], pci_ids: [67b0, 67b1, 67a0, 67a1]}
  gfx802:
    wave: 64
    products:
      - names: [R9 380, R9 380X, R9 285, Tonga]
        pci_ids: ["6938", "6939", "6920", "6921", "6929", 692b]
  gfx803:
    wave: 64
    products:
      - {names: [R9 Fury, R9 Fury X, R9 Nano, Fiji], pci_ids: ["7300", 730f]}
      - names: [RX 580, RX 470, RX 480, RX 570, RX 590, RX 580 2048SP, Pro WX 5100, Pro WX 7100,
                WX 5100, WX 7100, Polaris, Ellesmere]
        pci_ids: [67df, 6fdf, 67c0, 67c2, 67c4, 67c7, 67d0]
      - names: [RX 560, RX 460, Pro WX 4100, WX 4100, Baffin]
        pci_ids: [67ef, 67ff, "67e0", "67e3", "67e8", 67eb]
      - names: [RX 550, RX 540, WX 2100, WX 3100, WX 3200]
        pci_ids: [699f, "6980", "6981", "6985", "6986", "6987", "6995", "6997"]
      - {names: [RX Vega M], pci_ids: [694c, 694e]}
  gfx900:
    wave: 64
    features: [xnack]
    generic: gfx9-generic
    products:
      - names: [RX Vega 56, RX Vega 64, Vega Frontier Edition, MI25, WX 8200, WX 9100]
        pci_ids: [687f, "6860", "6861", "6862", "6863", "6864", "6867", "6868", 686c]
  gfx902:
    wave: 64
    features: [xnack]
    generic: gfx9-generic
    integrated: true
    runs_as: gfx900
    runs_as_note: &apu The instructions are the same, but the xnack mode must match the code's.
    products:
      - {names: [Raven, Picasso], pci_ids: [15dd, 15d8]}
  gfx904:
    wave: 64
    features: [xnack]
    generic: gfx9-generic
    products:
      - {names: [Pro Vega 16, Pro Vega 20], pci_ids: [69a0, 69a1, 69a2, 69a3, 69af]}
  gfx906:
    wave: 64
    features: [sramecc, xnack]
    generic: gfx9-generic
    products:
      - names: [Radeon VII, Pro VII, MI50, MI60]
        pci_ids: [66af, 66a0, 66a1, 66a2, 66a3, 66a4, 66a7]
  gfx908:
    wave: 64
    features: [sramecc, xnack]
    products:
      - {names: [MI100], pci_ids: [738c, "7388", 738e, "7390"]}
  gfx909:
    wave: 64
    features: [xnack]
    generic: gfx9-generic
    integrated: true
    runs_as: gfx900
    runs_as_note: *apu
    products:
      - {names: [Raven2]}
  gfx90a:
    wave: 64
    features: [sramecc, xnack]
    products:
      - {names: [MI210, MI250, MI250X], pci_ids: ["7408", 740c, 740f, "7410"]}
  gfx90c:
    wave: 64
    features: [xnack]
    generic: gfx9-generic
    integrated: true
    runs_as: gfx900
    runs_as_note: *apu
    products:
      - {names: [Renoir, Cezanne, Lucienne, Barcelo], pci_ids: ["1636", "1638", 164c, "15e7"]}
  gfx942:
    wave: 64
    features: [sramecc, xnack]
    generic: gfx9-4-generic
    products:
      - {names: [MI300, MI300A, MI300X, MI325X], pci_ids: [74a0, 74a1, 74a5]}
  gfx950:
    wave: 64
    features: [sramecc, xnack]
    generic: gfx9-4-generic
    products:
      - {names: [MI350X, MI355X], pci_ids: [75a0, 75a3]}
  gfx1010:
    wave: 32
    features: [xnack]
    generic: gfx10-1-generic
    products:
      - names: [RX 5700 XT, RX 5700, RX 5600 XT, RX 5600, RX 5700M, RX 5600M, Pro W5700, W5700]
        pci_ids: [731f, 731e, "7310", "7312"]
  gfx1011:
    wave: 32
    features: [xnack]
    generic: gfx10-1-generic
    runs_as: gfx1010
    products:
      - {names: [Pro V520, V520, Pro 5600M], pci_ids: ["7360", "7362"]}
  gfx1012:
    wave: 32
    features: [xnack]
    generic: gfx10-1-generic
    runs_as: gfx1010
    products:
      - names: [RX 5500 XT, RX 5500, RX 5500M, RX 5300, RX 5300M, Pro W5500, W5500]
        pci_ids: ["7340", "7341", "7347", 734f]
  gfx1013:
    wave: 32
    features: [xnack]
    generic: gfx10-1-generic
    integrated: true
    runs_as: gfx1010
    products:
      - {names: [BC-250], pci_ids: [13f9, 13fa, 13fb, 13fc, 13fe]}
  gfx1030:
    wave: 32
    generic: gfx10-3-generic
    products:
      - names: [RX 6800, RX 6800 XT, RX 6900 XT, RX 6900, RX 6950 XT, RX 6950, Pro W6800, W6800]
        pci_ids: [73bf, 73af, 73a5, 73a1, 73a3]
  gfx1031:
    wave: 32
    generic: gfx10-3-generic
    runs_as: gfx1030
    products:
      - {names: [RX 6700 XT, RX 6700, RX 6750 XT, RX 6750, RX 6700M, RX 6800M], pci_ids: [73df]}
  gfx1032:
    wave: 32
    generic: gfx10-3-generic
    runs_as: gfx1030
    products:
      - names: [RX 6600, RX 6600 XT, RX 6600M, RX 6650 XT, RX 6650, RX 6700S, RX 6800S, Pro W6600,
                W6600]
        pci_ids: [73ff, 73ef, "73e1", "73e3"]
  gfx1033:
    wave: 32
    generic: gfx10-3-generic
    integrated: true
    runs_as: gfx1030
    products:
      - {names: [Steam Deck, Van Gogh], pci_ids: [163f, "1435"]}
  gfx1034:
    wave: 32
    generic: gfx10-3-generic
    runs_as: gfx1030
    products:
      - names: [RX 6500 XT, RX 6500, RX 6400, Pro W6400, W6400]
        pci_ids: [743f, "7421", "7422", "7423", "7424"]
  gfx1035:
    wave: 32
    generic: gfx10-3-generic
    integrated: true
    runs_as: gfx1030
    products:
      - {names: [680M, 660M, Rembrandt], pci_ids: ["1681", 164d]}
  gfx1036:
    wave: 32
    generic: gfx10-3-generic
    integrated: true
    runs_as: gfx1030
    runs_as_note: One crash has been reported with this override (ROCm/ROCm#3015).
    products:
      - {names: [Raphael, Granite Ridge, Mendocino], pci_ids: [164e, 13c0, "1506"]}
  gfx1100:
    wave: 32
    generic: gfx11-generic
    products:
      - names: [RX 7900 XTX, RX 7900 XT, RX 7900 GRE, RX 7900, Pro W7800, Pro W7900, W7800, W7900]
        pci_ids: [744c, "7448", "7449", 744a, 744b, 745e]
  gfx1101:
    wave: 32
    generic: gfx11-generic
    products:
      - names: [RX 7800 XT, RX 7800, RX 7700 XT, RX 7700, Pro W7700, W7700, V710]
        pci_ids: [747e, "7470", "7460"]
  gfx1102:
    wave: 32
    generic: gfx11-generic
    products:
      - names: [RX 7600, RX 7600 XT, RX 7700S, Pro W7500, Pro W7600, W7500, W7600]
        pci_ids: ["7480", "7483", "7489"]
  gfx1103:
    wave: 32
    generic: gfx11-generic
    integrated: true
    products:
      - {names: [780M, 760M, 740M], pci_ids: [15bf, 15c8, "1900", "1901"]}
  gfx1150:
    wave: 32
    generic: gfx11-generic
    integrated: true
    products:
      - {names: [890M, 880M], pci_ids: [150e]}
  gfx1151:
    wave: 32
    generic: gfx11-generic
    integrated: true
    products:
      - {names: [Strix Halo], pci_ids: ["1586"]}
  gfx1152:
    wave: 32
    generic: gfx11-generic
    integrated: true
    products:
      - {names: [Krackan], pci_ids: ["1114"]}
  gfx1153:
    wave: 32
    generic: gfx11-generic
    integrated: true
    products:
      - {names: [Krackan 2], pci_ids: ["1902"]}
  gfx1200:
    wave: 32
    generic: gfx12-generic
    products:
      - {names: [RX 9060 XT, RX 9060], pci_ids: ["7590"]}
  gfx1201:
    wave: 32
    generic: gfx12-generic
    products:
      - {names: [RX 9070 XT, RX 9070, AI Pro R9700, R9700], pci_ids: ["7550", "7551"]}
