"""Made-up machines: the files of sysfs, procfs and /dev, laid out as Linux lays them out."""

import os
from dataclasses import dataclass

GIB = 1 << 30


@dataclass
class Card:
    device: int
    version: int | None
    in_kfd: bool = True
    driver: str | None = "amdgpu"
    used: int = GIB // 4
    root_port_atomics: bool | None = None


def rx580(**changes):
    return Card(**{"device": 0x67DF, "version": 80003, **changes})


def rx5700(**changes):
    return Card(**{"device": 0x731F, "version": 100100, **changes})


def rx6700():
    return Card(0x73DF, 100301)


def rx6800():
    return Card(0x73BF, 100300)


def raphael(**changes):
    return Card(0x164E, 100306, **changes)


def write(path, text):
    path.parent.mkdir(parents=True, exist_ok=True)
    path.write_bytes(text) if isinstance(text, bytes) else path.write_text(f"{text}\n")


def link(path, target):
    path.parent.mkdir(parents=True, exist_ok=True)
    path.symlink_to(os.path.relpath(target, path.parent))


def root_port_config(atomics, link_control=0):
    """Power management at 0x50, then PCI Express at 0x58."""
    config = bytearray(256)
    config[0x34], config[0x50:0x52], config[0x58:0x5B] = 0x50, b"\x01\x58", b"\x10\x00\x42"
    config[0x7C:0x7E] = b"\x80\x01" if atomics else b"\x1f\x00"
    config[0x68] = link_control
    return bytes(config)


def machine(root, *cards, kernel="6.8.0-51-generic", kfd=True, flags="sse2 avx avx2", gib=32):
    """The cards sit on buses 3, 4 and so on."""
    nodes = root / "sys/class/kfd/kfd/topology/nodes"
    write(root / "proc/sys/kernel/osrelease", kernel)
    write(root / "proc/cpuinfo", f"processor\t: 0\nflags\t\t: fpu {flags}\nvmx flags\t: ept")
    write(root / "proc/meminfo", f"MemTotal:       {gib << 20} kB")
    if kfd:
        write(root / "dev/kfd", "")
        write(nodes / "0/properties", "cpu_cores_count 8\nsimd_count 0\nvendor_id 0\ndevice_id 0")
    for number, card in enumerate(cards):
        port = root / f"sys/devices/pci0000:00/0000:00:{number + 1:02x}.0"
        if card.root_port_atomics is not None:
            write(port / "config", root_port_config(card.root_port_atomics))
        for function, device, kind in ((1, 0xAAF0, 0x040300), (0, card.device, 0x030000)):
            folder = port / f"0000:{number + 3:02x}:00.{function}"
            for name, value in (("vendor", 0x1002), ("device", device), ("class", kind)):
                write(folder / name, hex(value))
            link(root / "sys/bus/pci/devices" / folder.name, folder)
        write(folder / "revision", "0xef")
        if card.driver:
            link(folder / "driver", root / "sys/bus/pci/drivers" / card.driver)
            link(root / f"sys/class/drm/card{number}/device", folder)
            write(folder / "mem_info_vram_total", 8 * GIB)
            write(folder / "mem_info_vram_used", card.used)
            write(root / f"dev/dri/renderD{128 + number}", "")
        if kfd and card.in_kfd:
            write(
                nodes / f"{number + 1}/properties",
                f"cpu_cores_count 0\nsimd_count 144\nvendor_id 4098\ndevice_id {card.device}\n"
                "simd_per_cu 4\nmax_engine_clk_fcompute 1340\n"
                f"location_id {(number + 3) << 8}\ndomain 0\ndrm_render_minor {128 + number}\n"
                + (f"gfx_target_version {card.version}" if card.version is not None else ""),
            )
    return root
