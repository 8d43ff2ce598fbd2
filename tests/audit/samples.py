"""Healthy gfx803 inputs of every kind, and ways to spoil them."""

import gzip
import struct

from rocmbuild.audit._compression import zstd
from tests.audit import forge

BUNDLE = forge.bundle("gfx803", "gfx906:xnack-")
LIBRARY = forge.library(
    needs=["libdep.so.1"],
    soname="libk.so",
    runpath="$ORIGIN",
    sections={".hip_fatbin": forge.fatbin(BUNDLE, forge.compressed(BUNDLE), BUNDLE)},
)
FILES = {"lib/libk.so": LIBRARY, "lib/libdep.so.1": forge.library(), "k" * 120: b"text"}
SAMPLES = {
    "libk.so": LIBRARY,
    "k.hsaco": forge.code_object("gfx803"),
    "k.hipfb": BUNDLE,
    **{f"v{n}.hipfb": forge.compressed(BUNDLE, n, n % 2) for n in (1, 2, 3)},
    "k.whl": forge.wheel(FILES),
    "k.deb": forge.deb(FILES),
    "k.tar": forge.tar(FILES),
    "k.tar.gz": gzip.compress(forge.tar(FILES), mtime=0),
    "k.tar.zst": zstd.compress(forge.tar(FILES)),
    "saved.tar": forge.saved_image(FILES),
}
_EDGES = (0, 1, 0x7F, 0xFF, 0xFFFF, 2**31, 2**32 - 1, 2**63, 2**64 - 1)


def mutated(data, random):
    data = bytearray(data)
    for _ in range(random.choice((1, 1, 2, 8))):
        at, width = random.randrange(len(data) + 1), random.choice((1, 2, 4, 8))
        match random.randrange(4):
            case 0:
                data[at : at + width] = random.randbytes(width)
            case 1:
                data[at : at + width] = struct.pack("<Q", random.choice(_EDGES))[:width]
            case 2:
                data[at : at + 1] = bytes(byte ^ 1 << random.randrange(8) for byte in data[at:][:1])
            case 3:
                data[at : at + width] = data[random.randrange(len(data) + 1) :][:64]
    return bytes(data)
