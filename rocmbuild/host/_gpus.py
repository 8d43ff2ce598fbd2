"""Find the AMD GPUs: those that the compute driver (KFD) accepted, then those it skipped."""

import re
from dataclasses import dataclass
from pathlib import Path

from rocmbuild.catalog import Catalog, GpuTable, shipped_gpus, unserved_card
from rocmbuild.host._pci import AMD, PciDevice, amd_devices
from rocmbuild.host._system import default_sysroot, read, read_number, read_pairs

_NODES = "sys/class/kfd/kfd/topology/nodes"
_LINK_LACKS_ATOMICS = 0b1100


@dataclass(frozen=True, kw_only=True)
class HostGpu:
    """A GPU is ``usable`` if the compute driver accepted it and its render node exists."""

    index: int
    gfx: str | None
    name: str
    pci_id: str
    pci_address: str | None
    unique_id: str | None
    driver: str | None
    usable: bool
    integrated: bool
    render_node: str | None
    memory_total: int | None
    memory_used: int | None
    atomics: bool | None
    compute_units: int | None = None
    clock_mhz: int | None = None
    old_generation: str | None = None

    def __str__(self) -> str:
        if self.old_generation:
            return f"GPU {self.index} ({self.name})"
        return f"GPU {self.index} ({self.name}, {self.gfx or 'target unknown'})"


def detect_gpus(
    sysroot: Path | None = None, *, catalog: Catalog | None = None
) -> tuple[HostGpu, ...]:
    """Return every AMD GPU. The usable ones come first, numbered as ROCm numbers them."""
    sysroot = sysroot or default_sysroot()
    table = catalog.gpus if catalog else shipped_gpus()
    devices = amd_devices(sysroot)
    pairs: list[tuple[Path | None, PciDevice | None]] = []
    unclaimed = list(devices)
    hidden: list[tuple[Path | None, PciDevice | None]] = []
    for node in _nodes(sysroot):
        facts = read_pairs(node / "properties")
        if not facts.get("simd_count") or facts.get("vendor_id", AMD) not in (AMD, 0):
            continue
        # A partitioned card is several nodes at one address.
        address = _address(facts)
        device = next((pci for pci in devices if address and pci.address == address), None)
        device = device or next(
            (pci for pci in unclaimed if pci.device_id == facts.get("device_id")), None
        )
        unclaimed = [pci for pci in unclaimed if pci is not device]
        (hidden if _lacks_render_node(facts, sysroot) else pairs).append((node, device))
    pairs += [*hidden, *((None, device) for device in unclaimed)]
    return tuple(_describe(index, *pair, sysroot, table) for index, pair in enumerate(pairs))


def default_targets(
    sysroot: Path | None = None, *, catalog: Catalog | None = None
) -> tuple[str, ...]:
    """Return the targets to use when none is named. An integrated GPU counts only on its own."""
    table = (catalog.gpus if catalog else shipped_gpus()).gpus

    def rank(gpu: HostGpu) -> tuple[bool, ...]:
        return gpu.gfx not in table, gpu.integrated, not gpu.usable

    gpus = [gpu for gpu in detect_gpus(sysroot, catalog=catalog) if gpu.gfx]
    best = min(map(rank, gpus), default=None)
    return tuple(dict.fromkeys(gpu.gfx for gpu in gpus if gpu.gfx and rank(gpu) == best))


def has_compute_driver(sysroot: Path) -> bool:
    return (sysroot / "sys/class/kfd").exists() or (sysroot / "dev/kfd").exists()


def has_refused_nodes(sysroot: Path) -> bool:
    """Tell whether a node is unreadable, as in a container that was not given its card."""
    return any(not read(node / "properties") for node in _nodes(sysroot))


def _lacks_render_node(facts: dict[str, int], sysroot: Path) -> bool:
    # A copy of sysfs without any of /dev/dri proves nothing.
    minor = facts.get("drm_render_minor")
    has_devices = any(sysroot.glob("dev/dri/renderD*")) or (sysroot / ".dockerenv").exists()
    return bool(minor) and has_devices and not (sysroot / f"dev/dri/renderD{minor}").exists()


def _nodes(sysroot: Path) -> list[Path]:
    nodes = [node for node in sysroot.glob(f"{_NODES}/*") if node.name.isdecimal()]
    return sorted(nodes, key=lambda node: int(node.name))


def _address(facts: dict[str, int]) -> str | None:
    if not (at := facts.get("location_id")):
        return None
    return f"{facts.get('domain', 0):04x}:{at >> 8:02x}:{at >> 3 & 31:02x}.{at & 7}"


def _target(version: int) -> str:
    return f"gfx{version // 10000}{version // 100 % 100:x}{version % 100:x}"


def _name(device_id: int, device: PciDevice | None, sysroot: Path, table: GpuTable) -> str:
    if device:
        # One id covers several cards; the revision tells them apart, in libdrm's list.
        revision = read_number(device.file("revision"), 16) or 0
        entry = rf"^{device_id:04X},\s*{revision:02X},\s*(.+)"
        listed = re.search(entry, read(sysroot / "usr/share/libdrm/amdgpu.ids"), re.MULTILINE)
        if name := listed[1] if listed else read(device.file("product_name")):
            return name
    if known := table.by_pci_id(device_id):
        first, *others = known[1].names
        return f"{first} or similar" if others else first
    if old := unserved_card(device_id):
        return f"{old.name} or similar"
    return f"AMD device {device_id:04x}"


def _atomics(node: Path | None, device: PciDevice | None) -> bool | None:
    if node and (flags := read_pairs(node / "io_links/0/properties").get("flags")):
        return not flags & _LINK_LACKS_ATOMICS
    return device.path_has_atomics() if device else None


def _describe(
    index: int, node: Path | None, device: PciDevice | None, sysroot: Path, table: GpuTable
) -> HostGpu:
    facts = read_pairs(node / "properties") if node else {}
    device_id = device.device_id if device else facts.get("device_id", 0)
    # Kernels before 5.15 do not state the target.
    version, known = facts.get("gfx_target_version"), table.by_pci_id(device_id)
    gfx = _target(version) if version else known[0] if known else None
    old = None if gfx in table.gpus else unserved_card(device_id)
    minor = facts.get("drm_render_minor")

    def attribute(name: str) -> Path:
        if device and device.file(name).exists():
            return device.file(name)
        return sysroot / f"sys/class/drm/renderD{minor}/device/{name}"

    bank = read_pairs(node / "mem_banks/0/properties") if node else {}
    unique_id = facts.get("unique_id")
    return HostGpu(
        index=index,
        gfx=gfx,
        name=_name(device_id, device, sysroot, table),
        pci_id=f"{AMD:04x}:{device_id:04x}",
        pci_address=_address(facts) or (device.address if device else None),
        unique_id=f"{unique_id:016x}" if unique_id else read(attribute("unique_id")) or None,
        driver="amdgpu" if node else device.driver if device else None,
        usable=node is not None and not _lacks_render_node(facts, sysroot),
        integrated=bool(facts.get("cpu_cores_count"))
        or (gfx in table.gpus and table.gpus[gfx].integrated),
        render_node=f"/dev/dri/renderD{minor}" if minor else None,
        memory_total=read_number(attribute("mem_info_vram_total")) or bank.get("size_in_bytes"),
        memory_used=read_number(attribute("mem_info_vram_used")),
        atomics=_atomics(node, device),
        compute_units=facts["simd_count"] // simds if (simds := facts.get("simd_per_cu")) else None,
        clock_mhz=facts.get("max_engine_clk_fcompute") or None,
        old_generation=old.what if old else None,
    )
