"""Selects the devices that a test runs on: cards, the CPU or the software GPU."""

from collections.abc import Callable, Sequence
from dataclasses import dataclass
from pathlib import Path

from rocmbuild import emulator
from rocmbuild.catalog import Catalog
from rocmbuild.container._emulation import targets_to_emulate
from rocmbuild.container._selection import GpuSelection, chosen_gpus, select_gpus


@dataclass(frozen=True, kw_only=True)
class DeviceRequest:
    """Holds the flags that choose devices. The default is the first compatible card.

    With ``emulate``, ``targets`` default to the code's own, and ``mirrors`` serve the first use,
    which compiles the software GPU.
    """

    gpus: Sequence[int] = ()
    all_gpus: bool = False
    cpu: bool = False
    emulate: bool = False
    targets: Sequence[str] = ()
    mirrors: Sequence[str] = ()


@dataclass(frozen=True, kw_only=True)
class Device:
    """Names a card, the CPU, the software GPU in ``library``, or what the framework finds."""

    card: GpuSelection | None = None
    cpu: bool = False
    emulated_gfx: str | None = None
    library: Path | None = None

    def __str__(self) -> str:
        if self.card:
            return str(self.card.gpus[0])
        if self.emulated_gfx:
            return f"the software GPU, as {self.emulated_gfx}"
        return "the CPU" if self.cpu else "the GPU that it finds"


def select_devices(
    request: DeviceRequest,
    targets: Sequence[str],
    note: Callable[[str], None],
    rocm: str | None = None,
    catalog: Catalog | None = None,
) -> list[Device]:
    """Return the requested devices for code that was compiled for ``targets``.

    Raise ``MachineError`` where this machine has none.
    """
    if request.cpu:
        return [Device(cpu=True)]
    if request.emulate:
        names = targets_to_emulate(targets, request.targets)
        library = emulator.library(request.mirrors, note)
        return [Device(emulated_gfx=name, library=library) for name in names]
    gpus = chosen_gpus(targets, request.gpus, rocm, catalog)
    tested = gpus if request.gpus or request.all_gpus else gpus[:1]
    return [Device(card=select_gpus(targets, [gpu.index], rocm, catalog)) for gpu in tested]
