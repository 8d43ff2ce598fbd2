"""Check for the host's settings under which a card is known to hang or to run out of memory."""

import re
from collections.abc import Iterator, Sequence
from pathlib import Path

from rocmbuild._text import format_size
from rocmbuild.host._gpus import HostGpu
from rocmbuild.host._pci import PciDevice, amd_devices
from rocmbuild.host._rules import Problem, host_rules
from rocmbuild.host._system import kernel_release, kernel_version, read, read_number


def setting_problems(gpus: Sequence[HostGpu], sysroot: Path) -> Iterator[Problem]:
    usable = [gpu for gpu in gpus if gpu.usable]
    yield from _parameters(usable, sysroot)
    devices = {device.address: device for device in amd_devices(sysroot)}
    for gpu in usable:
        if device := devices.get(gpu.pci_address):
            yield from _memory_clock(gpu, device)
            yield from _aspm(gpu, device)
    if len(usable) == 1 and usable[0].integrated:
        yield from _apu_memory(usable[0], sysroot)


def _parameters(gpus: Sequence[HostGpu], sysroot: Path) -> Iterator[Problem]:
    cmdline = read(sysroot / "proc/cmdline").replace("-", "_").split()
    for bad in host_rules().bad_parameters:
        setting = f"amdgpu.{bad.name}={bad.value}"
        loaded = read(sysroot / "sys/module/amdgpu/parameters" / bad.name)
        is_set = loaded == bad.value if loaded else setting in cmdline
        if is_set and any(gpu.gfx in bad.gfx for gpu in gpus):
            remedy = "Remove it from the kernel's command line or /etc/modprobe.d, and reboot."
            yield Problem("bad-parameter", "warning", f"{setting} is set. {bad.message}", remedy)


def _memory_clock(gpu: HostGpu, device: PciDevice) -> Iterator[Problem]:
    revision = read_number(device.file("revision"), 16) or 0
    known, chip = host_rules().memory_mhz, f"{device.device_id:04x}"
    reference = known.get(f"{chip}:{revision:02x}") or known.get(chip)
    levels = re.findall(r"(\d{1,5}) ?mhz", read(device.file("pp_dpm_mclk")).lower())
    if reference and (highest := max(map(int, levels), default=0)) > reference:
        yield Problem(
            "memory-overclocked",
            "warning",
            f"The memory of {gpu} runs at up to {highest} MHz, above the {reference} MHz of AMD's "
            "design. A mining BIOS often exceeds the chips' rating, which causes hangs and wrong "
            "results.",
            "Unless the card was sold with that clock, undo the overclock or restore its maker's "
            "BIOS. `rocmbuild smoke` checks its results.",
        )


def _aspm(gpu: HostGpu, device: PciDevice) -> Iterator[Problem]:
    if gpu.gfx in host_rules().stalls_with_aspm and device.has_aspm():
        yield Problem(
            "pcie-aspm",
            "harmless",
            f"PCIe power saving (ASPM) is on for {gpu}. On some boards that stalls such a card.",
            "If programs stall for minutes, turn ASPM off in the BIOS. `pcie_aspm=off` leaves it "
            "as the BIOS set it.",
        )


def _apu_memory(gpu: HostGpu, sysroot: Path) -> Iterator[Problem]:
    rule, kernel = host_rules().apu_memory, kernel_version(kernel_release(sysroot) or "")
    is_shared = kernel >= kernel_version(rule.shared_since)
    if gpu.memory_total and gpu.memory_total < rule.least_gb * 1e9 and not is_shared:
        yield Problem(
            "apu-memory-small",
            "warning",
            f"{gpu} has only the {format_size(gpu.memory_total)} that the firmware reserves.",
            f"Raise the UMA frame buffer size in the BIOS, or boot Linux {rule.shared_since} or "
            "later, which lends it main memory.",
        )
