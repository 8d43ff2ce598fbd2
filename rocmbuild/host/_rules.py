"""Load recipes/host.yaml, and define what a check reports."""

from dataclasses import dataclass
from typing import Annotated, Literal

import msgspec

from rocmbuild import _yaml
from rocmbuild._yaml import Line, Model, Name
from rocmbuild.catalog import Gfx

# The most serious first.
Severity = Literal["fatal", "warning", "harmless"]
_Kernel = Annotated[
    str, msgspec.Meta(pattern=r"^\d+\.\d+(\.\d+)?$", description="a version such as 6.12")
]


@dataclass(frozen=True)
class Problem:
    """``command`` may fix it at once. ``commands`` are the whole fix, in order."""

    id: str
    severity: Severity
    message: str
    remedy: str
    command: str | None = None
    commands: tuple[str, ...] = ()


class BadKernel(Model, frozen=True, kw_only=True):
    gfx: tuple[Gfx, ...]
    since: _Kernel
    before: _Kernel
    severity: Severity
    message: Line
    remedy: Line


class BadParameter(Model, frozen=True, kw_only=True):
    gfx: tuple[Gfx, ...]
    name: Line
    value: Line
    message: Line


class ApuMemory(Model, frozen=True, kw_only=True):
    least_gb: float
    shared_since: _Kernel


class KernelLimit(Model, frozen=True, kw_only=True):
    rocm_before: _Kernel
    since: _Kernel
    message: Line
    fix: Name | None = None


class Amounts(Model, frozen=True, kw_only=True):
    least: float
    ample: float


class Distribution(Model, frozen=True, kw_only=True):
    install_driver: tuple[Line, ...]
    rebuild_initramfs: Line
    drop_nomodeset: tuple[Line, ...] = ()
    note: Line = ""


class HostRules(Model, frozen=True, kw_only=True):
    format: Literal[1]
    needs_atomics: tuple[Gfx, ...]
    needs_atomics_or_firmware: tuple[Gfx, ...]
    oldest_kernel: dict[Gfx, _Kernel]
    bad_kernels: tuple[BadKernel, ...]
    kernel_limits: tuple[KernelLimit, ...]
    memory_gb: Amounts
    least_disk_gb: int
    disk_per_download: float
    needs_avx: dict[Name, tuple[Line, ...]]
    bad_parameters: tuple[BadParameter, ...]
    stalls_with_aspm: tuple[Gfx, ...]
    memory_mhz: dict[str, int]
    apu_memory: ApuMemory
    distributions: dict[str, Distribution]


def host_rules() -> HostRules:
    return _yaml.load_table("host.yaml", HostRules)
