# PCI ids: ROCm/rocminfo `rocm_agent_enumerator` and libdrm `amdgpu.ids`; names: that and `pci.ids`.
# From gfx1036 on, the target is inferred from the product, as are all `processors` from AMD's model
# numbers. Features and generics: LLVM's AMDGPUUsage and ROCR-Runtime `isa.cpp`.
#
# `flops_per_clock` counts a multiply-add as two, on the matrix units where there are any. Times the
# compute units and the clock it gives the peaks that AMD states.
#
# A name that stands under several targets (Vega 8) makes `--gfx` ask which one is meant.
#
# `runs_as` names the sibling whose code the card runs safely under HSA_OVERRIDE_GFX_VERSION.
# Overrides that merely seem to work (gfx101x as gfx1030, gfx906 as gfx900, any gfx11) stay out.
format: 1
gpus:
  gfx701:
    wave: 64
    flops_per_clock: {single: 128, half: 128}
    products:
      - names: [R9 290, R9 290X, R9 390, R9 390X, Hawaii, R9 295X2, FirePro W9100, FirePro W8100,
                FirePro S9150, FirePro S9170, Grenada]
        pci_ids: [67b0, 67b1, 67a0, 67a1, 67b9, 67a2, 67a8, 67a9, 67aa, 67b8, 67be]
  gfx802:
    wave: 64
    flops_per_clock: {single: 128, half: 128}
    products:
      - names: [R9 380, R9 380X, R9 285, Tonga]
        pci_ids: ["6938", "6939", "6920", "6921", "6929", 692b, "6930", 692f, 693b]
  gfx803:
    wave: 64
    flops_per_clock: {single: 128, half: 128}
    products:
      - names: [R9 Fury, R9 Fury X, R9 Nano, Fiji, Pro Duo, MI8, FirePro S9300 X2]
        pci_ids: ["7300", 730f]
      - names: [RX 580, RX 470, RX 480, RX 570, RX 590, RX 580 2048SP, Pro WX 5100, Pro WX 7100,
                WX 5100, WX 7100, Polaris, Ellesmere, RX 470D, RX 590 GME, Pro 570, Pro 575,
                Pro 580, P30PH, V7300X, V7350X2, MI6, Polaris 10, Polaris 20, Polaris 30]
        pci_ids: [67df, 6fdf, 67c0, 67c2, 67c4, 67c7, 67d0, 67d4, 67d7]
      - names: [RX 560, RX 460, Pro WX 4100, WX 4100, Baffin, Pro 450, Pro 455, Pro 460, Pro 465,
                Pro 555, Pro 560, WX 4130, WX 4150, WX 4170, V5300X, Polaris 11, Polaris 21]
        pci_ids: [67ef, 67ff, "67e0", "67e3", "67e8", 67eb]
      - names: [RX 550, RX 540, WX 2100, WX 3100, WX 3200, RX 640, Radeon 540, Radeon 550,
                Radeon 630, E9171, Lexa, Polaris 12, Polaris 23]
        pci_ids: [699f, "6980", "6981", "6985", "6986", "6987", "6995", "6997", 698f]
      - {names: [RX Vega M, VegaM, Polaris 22], pci_ids: [694c, 694e, 694f]}
  gfx900:
    wave: 64
    flops_per_clock: {single: 128, half: 256}
    features: [xnack]
    generic: gfx9-generic
    products:
      - names: [RX Vega 56, RX Vega 64, Vega Frontier Edition, MI25, WX 8200, WX 9100,
                RX Vega, Pro Vega 48, Pro Vega 56, Pro Vega 64, Pro SSG, Vega FE, V320, V340,
                WX 8100, Vega 10]
        pci_ids: [687f, "6860", "6861", "6862", "6863", "6864", "6867", "6868", 686c, "6869", 686b]
  gfx902:
    wave: 64
    flops_per_clock: {single: 128, half: 256}
    features: [xnack]
    generic: gfx9-generic
    integrated: true
    runs_as: gfx900
    runs_as_note: &apu The instructions are the same, but the xnack mode must match the code's.
    products:
      - names: [Raven, Picasso, Raven Ridge, Picasso/Raven 2, Vega 10 Graphics, RX Vega 3,
                Vega 3, Vega 6, Vega 8, Vega 9,
                Vega 10, Vega 11, RX Vega 8, RX Vega 10, RX Vega 11, Radeon Vega Graphics,
                Vega Mobile]
        pci_ids: [15dd, 15d8]
        # The driver calls the Raven2 processors gfx902 too.
        processors: ["2[24]00G*", "2[357]00U", "2[68]00H", "3[1-4][05]0G*", "3[357][058]0[UHC]",
                     3450U, "2[024]0GE", "V1[2678]??B",
                     "32[05]0[UC]", "3[01]50[UC]", 300U, "R1[1356]0?G"]
  gfx904:
    wave: 64
    flops_per_clock: {single: 128, half: 256}
    features: [xnack]
    generic: gfx9-generic
    products:
      - {names: [Pro Vega 16, Pro Vega 20, Vega 12], pci_ids: [69a0, 69a1, 69a2, 69a3, 69af]}
  gfx906:
    wave: 64
    flops_per_clock: {single: 128, half: 256}
    features: [sramecc, xnack]
    generic: gfx9-generic
    products:
      - names: [Radeon VII, Pro VII, MI50, MI60, Pro Vega II, Vega 20]
        pci_ids: [66af, 66a0, 66a1, 66a2, 66a3, 66a4, 66a7]
  gfx908:
    wave: 64
    flops_per_clock: {single: 256, half: 1024}
    features: [sramecc, xnack]
    products:
      - {names: [MI100, Arcturus], pci_ids: [738c, "7388", 738e, "7390"]}
  gfx909:
    wave: 64
    flops_per_clock: {single: 128, half: 256}
    features: [xnack]
    generic: gfx9-generic
    integrated: true
    runs_as: gfx900
    runs_as_note: *apu
    products:
      - names: [Raven2, Dali, Vega 3, Vega 8, Radeon Vega Graphics, Vega Mobile]
  gfx90a:
    wave: 64
    flops_per_clock: {single: 256, half: 1024}
    features: [sramecc, xnack]
    products:
      - {names: [MI210, MI250, MI250X, MI200, Aldebaran], pci_ids: ["7408", 740c, 740f, "7410"]}
  gfx90c:
    wave: 64
    flops_per_clock: {single: 128, half: 256}
    features: [xnack]
    generic: gfx9-generic
    integrated: true
    runs_as: gfx900
    runs_as_note: *apu
    products:
      - names: [Renoir, Cezanne, Lucienne, Barcelo, Green Sardine, Vega 5, Vega 6, Vega 7, Vega 8,
                RX Vega 6, RX Vega 7, RX Vega 8, Radeon Vega Graphics, Vega Mobile]
        pci_ids: ["1636", "1638", 164c, "15e7"]
        processors: ["[45]???G*", "[45]???[UC]", "[45]???H*", "7?30U", "V2???"]
  gfx942:
    wave: 64
    flops_per_clock: {single: 256, half: 2048}
    features: [sramecc, xnack]
    generic: gfx9-4-generic
    products:
      - names: [MI300, MI300A, MI300X, MI325X, MI308X, Aqua Vanjaram]
        pci_ids: [74a0, 74a1, 74a5, 74a2, 74a9, 74b5, 74b9, 74bd]
  gfx950:
    wave: 64
    flops_per_clock: {single: 256, half: 4096}
    features: [sramecc, xnack]
    generic: gfx9-4-generic
    products:
      - {names: [MI350X, MI355X], pci_ids: [75a0, 75a3]}
  gfx1010:
    wave: 32
    flops_per_clock: {single: 128, half: 256}
    features: [xnack]
    generic: gfx10-1-generic
    products:
      - names: [RX 5700 XT, RX 5700, RX 5600 XT, RX 5600, RX 5700M, RX 5600M, Pro W5700, W5700,
                Pro 5700, Pro 5700 XT, Navi 10]
        pci_ids: [731f, 731e, "7310", "7312", "7319", 731b]
  gfx1011:
    wave: 32
    flops_per_clock: {single: 128, half: 256}
    features: [xnack]
    generic: gfx10-1-generic
    runs_as: gfx1010
    products:
      - {names: [Pro V520, V520, Pro 5600M, V540, BC-160, Navi 12], pci_ids: ["7360", "7362"]}
  gfx1012:
    wave: 32
    flops_per_clock: {single: 128, half: 256}
    features: [xnack]
    generic: gfx10-1-generic
    runs_as: gfx1010
    products:
      - names: [RX 5500 XT, RX 5500, RX 5500M, RX 5300, RX 5300M, Pro W5500, W5500, Pro 5300,
                Pro 5300M, Pro 5500M, Pro 5500 XT, W5300M, Pro W5500M, W5500M, Navi 14]
        pci_ids: ["7340", "7341", "7347", 734f]
  gfx1013:
    wave: 32
    flops_per_clock: {single: 128, half: 256}
    features: [xnack]
    generic: gfx10-1-generic
    integrated: true
    runs_as: gfx1010
    products:
      - {names: [BC-250, Cyan Skillfish, Navi 12 Lite], pci_ids: [13f9, 13fa, 13fb, 13fc, 13fe]}
  gfx1030:
    wave: 32
    flops_per_clock: {single: 128, half: 256}
    generic: gfx10-3-generic
    products:
      - names: [RX 6800, RX 6800 XT, RX 6900 XT, RX 6900, RX 6950 XT, RX 6950, Pro W6800, W6800,
                W6900X, V620, Navi 21, Sienna Cichlid]
        pci_ids: [73bf, 73af, 73a5, 73a1, 73a3, 73a2, 73ab, 73ae]
  gfx1031:
    wave: 32
    flops_per_clock: {single: 128, half: 256}
    generic: gfx10-3-generic
    runs_as: gfx1030
    products:
      - names: [RX 6700 XT, RX 6700, RX 6750 XT, RX 6750, RX 6700M, RX 6800M, RX 6750 GRE, RX 6850M,
                RX 6850M XT, Navi 22, Navy Flounder]
        pci_ids: [73df]
  gfx1032:
    wave: 32
    flops_per_clock: {single: 128, half: 256}
    generic: gfx10-3-generic
    runs_as: gfx1030
    products:
      - names: [RX 6600, RX 6600 XT, RX 6600M, RX 6650 XT, RX 6650, RX 6700S, RX 6800S, Pro W6600,
                W6600, RX 6600S, RX 6650M, RX 6650M XT, Pro W6600M, W6600M, Navi 23,
                Dimgrey Cavefish]
        pci_ids: [73ff, 73ef, "73e1", "73e3"]
  gfx1033:
    wave: 32
    flops_per_clock: {single: 128, half: 256}
    generic: gfx10-3-generic
    integrated: true
    runs_as: gfx1030
    products:
      - names: [Steam Deck, Van Gogh, VanGogh, Sephiroth, Custom GPU 0405, Custom GPU 0932]
        pci_ids: [163f, "1435"]
        processors: [Z2 A]
  gfx1034:
    wave: 32
    flops_per_clock: {single: 128, half: 256}
    generic: gfx10-3-generic
    runs_as: gfx1030
    products:
      - names: [RX 6500 XT, RX 6500, RX 6400, Pro W6400, W6400, RX 6300, RX 6300M, RX 6450M,
                RX 6500M, RX 6550M, RX 6550S, W6300, W6300M, W6500M, Navi 24, Beige Goby]
        pci_ids: [743f, "7421", "7422", "7423", "7424"]
  gfx1035:
    wave: 32
    flops_per_clock: {single: 128, half: 256}
    generic: gfx10-3-generic
    integrated: true
    runs_as: gfx1030
    products:
      - names: [680M, 660M, Rembrandt, Yellow Carp]
        pci_ids: ["1681", 164d]
        processors: ["6???U", "6???H*", "7[357]3[56]U", "7[57]35H*", Z2 Go]
  gfx1036:
    wave: 32
    flops_per_clock: {single: 128, half: 256}
    generic: gfx10-3-generic
    integrated: true
    runs_as: gfx1030
    runs_as_note: One crash has been reported with this override (ROCm/ROCm#3015).
    products:
      - names: [Raphael, Granite Ridge, Mendocino, 610M, Dragon Range, Fire Range]
        pci_ids: [164e, 13c0, "1506"]
        processors: ["[79][6-9][05]0", "[79][6-9][05]0X*", "7[679]45", "[78]?4[05]HX*",
                     "9?5[05]HX*", "7[1-5]20[UC]"]
  gfx1100:
    wave: 32
    flops_per_clock: {single: 256, half: 512}
    generic: gfx11-generic
    products:
      - names: [RX 7900 XTX, RX 7900 XT, RX 7900 GRE, RX 7900, Pro W7800, Pro W7900, W7800, W7900,
                RX 7900M, Navi 31]
        pci_ids: [744c, "7448", "7449", 744a, 744b, 745e]
  gfx1101:
    wave: 32
    flops_per_clock: {single: 256, half: 512}
    generic: gfx11-generic
    products:
      - names: [RX 7800 XT, RX 7800, RX 7700 XT, RX 7700, Pro W7700, W7700, V710, RX 7800M, Navi 32]
        pci_ids: [747e, "7470", "7460", "7461"]
  gfx1102:
    wave: 32
    flops_per_clock: {single: 256, half: 512}
    generic: gfx11-generic
    products:
      - names: [RX 7600, RX 7600 XT, RX 7700S, Pro W7500, Pro W7600, W7500, W7600, RX 7400,
                RX 7600M, RX 7600M XT, RX 7600S, RX 7650 GRE, W7400, Navi 33]
        pci_ids: ["7480", "7483", "7489", 73f0, "7481", "7487", 748b, "7499"]
  gfx1103:
    wave: 32
    flops_per_clock: {single: 256, half: 512}
    generic: gfx11-generic
    integrated: true
    products:
      - names: [780M, 760M, 740M, Phoenix, Hawk Point, HawkPoint]
        pci_ids: [15bf, 15c8, "1900", "1901"]
        processors: ["[78]?4[05]U", "[78]?4[05]H", "[78]?4[05]HS", "8[3-7][05]?G*", "2[1-7][05]",
                     Z1, Z1 Extreme, Z2]
  gfx1150:
    wave: 32
    flops_per_clock: {single: 256, half: 512}
    generic: gfx11-generic
    integrated: true
    products:
      - names: [890M, 880M, Strix Point]
        pci_ids: [150e]
        processors: ["36[05]", "37[05]", "465", "47[05]", Z2 Extreme]
  gfx1151:
    wave: 32
    flops_per_clock: {single: 256, half: 512}
    generic: gfx11-generic
    integrated: true
    products:
      - {names: [Strix Halo, 8060S, 8050S, 8040S], pci_ids: ["1586"], processors: ["3[89]?"]}
  gfx1152:
    wave: 32
    flops_per_clock: {single: 256, half: 512}
    generic: gfx11-generic
    integrated: true
    products:
      - {names: [Krackan, 860M, 840M], pci_ids: ["1114"], processors: ["3[45]0"]}
  gfx1153:
    wave: 32
    flops_per_clock: {single: 256, half: 512}
    generic: gfx11-generic
    integrated: true
    products:
      - {names: [Krackan 2, 840M, 820M], pci_ids: ["1902"], processors: ["330"]}
  gfx1200:
    wave: 32
    flops_per_clock: {single: 256, half: 1024}
    generic: gfx12-generic
    products:
      - {names: [RX 9060 XT, RX 9060, Navi 44], pci_ids: ["7590"]}
  gfx1201:
    wave: 32
    flops_per_clock: {single: 256, half: 1024}
    generic: gfx12-generic
    products:
      - names: [RX 9070 XT, RX 9070, AI Pro R9700, R9700, RX 9070 GRE, Navi 48]
        pci_ids: ["7550", "7551"]
