"""List AMD's graphics devices on the PCI bus, with or without a driver."""

import re
from dataclasses import dataclass
from pathlib import Path

from rocmbuild.host._system import read, read_number

AMD = 0x1002
_ADDRESS = r"[0-9a-f]{4,}:[0-9a-f]{2}:[0-9a-f]{2}\.[0-7]"
_DISPLAY, _ACCELERATOR = 0x03, 0x12

# From the PCI Express capability: its id, two kinds of port, and bits of Device Capabilities 2.
_EXPRESS = 0x10
_ROOT_PORT, _SWITCH_PORTS = 4, (5, 6)
_ROUTES_ATOMICS, _COMPLETES_ATOMICS = 0x40, 0x180
_LINK_CONTROL, _ASPM = 0x10, 0b11


@dataclass(frozen=True)
class PciDevice:
    """``folders`` are its places in sysfs: links to one folder, except in a copy of the tree."""

    address: str | None
    device_id: int
    folders: list[Path]

    def file(self, name: str) -> Path:
        paths = [folder / name for folder in self.folders]
        return next((path for path in paths if path.exists()), paths[0])

    @property
    def driver(self) -> str | None:
        links = (folder / "driver" for folder in self.folders)
        linked = next((link.readlink().name for link in links if link.is_symlink()), None)
        stated = re.search(r"^DRIVER=(\S+)", read(self.file("uevent")), re.MULTILINE)
        return linked or (stated[1] if stated else None)

    def path_has_atomics(self) -> bool | None:
        """Tell whether every port up to the CPU passes atomics; None if only root can read it."""
        for bridge in self.folders[0].resolve().parents:
            if not re.fullmatch(_ADDRESS, bridge.name) or not (port := _express(bridge / "config")):
                break
            kind, capabilities = port[2] >> 4, int.from_bytes(port[0x24:0x28], "little")
            if kind == _ROOT_PORT:
                return capabilities & _COMPLETES_ATOMICS == _COMPLETES_ATOMICS
            if kind in _SWITCH_PORTS and not capabilities & _ROUTES_ATOMICS:
                return False
        return None

    def has_aspm(self) -> bool:
        """Tell whether the link saves power. Only root sees it where Linux does not control it."""
        if len(registers := _express(self.file("config")) or b"") > _LINK_CONTROL:
            return bool(registers[_LINK_CONTROL] & _ASPM)
        return any(read(self.file(f"link/{state}_aspm")) == "1" for state in ("l0s", "l1"))


def _express(file: Path) -> bytes | None:
    """Return the configuration space from the PCI Express capability on."""
    try:
        config = file.read_bytes()
    except OSError:
        return None
    if len(config) < 256:
        return None
    at = config[0x34]
    # The capabilities are a linked list, which a faulty device may close into a ring.
    for _ in range(48):
        at &= 0xFC
        if not at:
            break
        if config[at] == _EXPRESS:
            return config[at:]
        at = config[at + 1]
    return None


def amd_devices(sysroot: Path) -> list[PciDevice]:
    devices: list[PciDevice] = []
    # A name such as card0-DP-1 is a connector.
    drm = sorted(sysroot.glob("sys/class/drm/card*"))
    cards = [card / "device" for card in drm if "-" not in card.name]
    for folder in (*sorted(sysroot.glob("sys/bus/pci/devices/*")), *cards):
        device_id = read_number(folder / "device", 16)
        kind = read_number(folder / "class", 16)
        if read_number(folder / "vendor", 16) != AMD or device_id is None:
            continue
        if kind is not None and kind >> 16 not in (_DISPLAY, _ACCELERATOR):
            continue
        named = re.search(_ADDRESS, f"{folder.resolve().name} {read(folder / 'uevent')}")
        address = named[0] if named else None
        if address:
            same = [known for known in devices if known.address == address]
        else:
            unpaired = (known for known in devices if known.address and len(known.folders) == 1)
            same = [known for known in unpaired if known.device_id == device_id]
        if same:
            same[0].folders.append(folder)
        else:
            devices.append(PciDevice(address, device_id, [folder]))
    return devices
