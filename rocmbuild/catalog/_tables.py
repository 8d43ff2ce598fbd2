"""Define the formats of recipes/gpus.yaml and recipes/cpu.yaml."""

from typing import Annotated, Literal

import msgspec

from rocmbuild._yaml import ANY_CASE, Line, Model, Name
from rocmbuild.catalog._target import TARGET_LIST

Gfx = Annotated[
    str,
    ANY_CASE,
    TARGET_LIST,
    msgspec.Meta(pattern=r"^gfx\d{1,2}[0-9a-f]{2}$(?!\n)", description="a target such as gfx803"),
]
_PciId = Annotated[
    str, ANY_CASE, msgspec.Meta(pattern=r"^[0-9a-f]{4}$", description="four hexadecimal digits")
]


class Product(Model, frozen=True, kw_only=True):
    """Cards that share a chip."""

    names: tuple[Line, ...]
    pci_ids: tuple[_PciId, ...] = ()
    processors: Annotated[
        tuple[Line, ...],
        msgspec.Meta(description="Shell patterns for the Ryzen and Athlon models that hold it."),
    ] = ()


class Gpu(Model, frozen=True, kw_only=True):
    """One gfx target."""

    products: tuple[Product, ...] = ()
    wave: Literal[32, 64]
    features: tuple[Literal["sramecc", "xnack"], ...] = ()
    generic: Name | None = None
    integrated: bool = False
    runs_as: Gfx | None = None
    runs_as_note: Line = ""
    flops_per_clock: Annotated[
        dict[str, int],
        msgspec.Meta(description="Of one compute unit, in `single` and `half` precision."),
    ] = {}


class GpuFile(Model, frozen=True, kw_only=True):
    format: Literal[1]
    gpus: dict[Gfx, Gpu]


class CpuLevel(Model, frozen=True, kw_only=True):
    aliases: tuple[Name, ...] = ()
    compiler_flags: Line
    needs: tuple[Name, ...] = ()


class CpuFile(Model, frozen=True, kw_only=True):
    format: Literal[1]
    default: Name
    levels: dict[Name, CpuLevel]
