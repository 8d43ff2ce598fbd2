# Cards that ROCm's libraries never served, so that `--gfx` and `doctor` can say so. Names and
# ids come from pci.ids and libdrm's amdgpu.ids; generations from LLVM's AMDGPUUsage.
#
# Each name is a regular expression that ignores case, and whose spaces are optional. They are tried
# in order, and only on a text that names no card of gpus.yaml.
# `pci_ids` maps shell patterns to a well-known card that has such an id.
format: 1
groups:
  - what: a Tonga card (GCN 3; gfx802 or gfx805)
    names: ['W 7100', 'S 71[05]0', 'M 7170', 'W 7170', 'R9 M (295|390|395|485) X', 'R9 M 395', Amethyst,
            gfx805]
  - what: a GCN 1 GPU (Southern Islands)
    names: ['(Tahiti|Malta|Pitcairn|Curacao|Trinidad|Cape Verde|Oland|Hainan|Opal|Mars|Venus|Neptune)\b',
            '(Chelsea|Heathrow|Wimbledon|Banks|Sun (XT|PRO|LE)|Jet (XT|PRO|ULT))\b',
            'R9 (255|2[78]0|370)', 'R7 (2[45]0|265|3[457]0|4[35]0)', 'R5 (240|3[34]0|43[05])',
            'HD (77[357]0|7[89]\d0)', 'FirePro (W ([5789]000|[24]100|600)|D [357]00|S [79]000|S 10000)',
            'Radeon (520|610)\b', 'gfx60\d']
    pci_ids: {"66[0-3]?": R7 240, "666?": R5 M330, "67[89]?": R9 280, "68[01]?": R7 370, "68[23]?": HD 7770}
  - what: a GCN 2 GPU (Sea Islands)
    names: ['(Bonaire|Tobago|Saturn|Kaveri|Godavari|Kabini|Mullins|Beema|Temash)\b', 'R[79] [23]60',
            'HD 7790', 'W (5100|4300)', 'gfx70\d']
    pci_ids: {"13[01]?": Kaveri, "66[45]?": R7 260X, "983?": Kabini, "985?": Mullins}
  - what: a small GCN 3 GPU (Iceland, Carrizo or Stoney)
    names: ['(Topaz|Iceland|Meso|Carrizo|Wani|Bristol Ridge|Stoney)\b', 'Radeon (53[05]|62[05])\b',
            'gfx8(01|10)']
    pci_ids: {"690?": Radeon 530, "987?": Carrizo, "98e4": Stoney}
  - what: a TeraScale GPU, or an older one
    names: ['(Cedar|Redwood|Juniper|Cypress|Hemlock|Caicos|Turks|Barts|Cayman|Antilles)\b',
            '(Seymour|Whistler|Thames|Madison|Trinity|Richland|Sumo|Wrestler)\b', 'R[VS] \d{3}',
            'HD [2-6]\d{3}', 'R5 2[23][05]', 'Radeon X \d{3,4}', 'FirePro V \d{4}']
    pci_ids:
      {"67[0-7]?": HD 6000 series, "68[45]?": HD 7600M, "68[89a-f]?": HD 5000 series,
       "9[45]??": HD 2000 to 4000 series, "9[67]??": Radeon in a chipset or APU, "980?": Wrestler,
       "99[019a]?": Trinity, "7[12]??": Radeon X1000 series, "79[1346]?": Radeon X1200,
       "[345]???": Radeon from before 2006}
  - what: a GPU older than Fiji and Polaris
    names: ['HD [78]\d{3}', 'R[2-9] M? [2-4]\d\d', 'Radeon R[1-8]E?\b', Mobility Radeon, FirePro, FireGL,
            '(A(4|6|8|9|10|12)|E[12])-\d{4}']
