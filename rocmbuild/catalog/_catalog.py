"""Hold all that rocmbuild knows."""

from dataclasses import dataclass, field

from rocmbuild.catalog._fixes import Fix
from rocmbuild.catalog._gpus import GpuTable
from rocmbuild.catalog._recipes import Framework, Library, Rocm
from rocmbuild.catalog._tables import CpuFile


@dataclass(frozen=True)
class Catalog:
    """All that rocmbuild knows. Pass it on as it is: only rocmbuild reads its attributes."""

    gpus: GpuTable
    cpu: CpuFile
    rocm: dict[str, Rocm]
    frameworks: dict[str, Framework]
    libraries: dict[str, Library]
    fixes: dict[str, Fix]
    customised: bool
    warnings: tuple[str, ...] = ()
    # By fix and ROCm recipe: the warning for an `except_rocm` that the fix's author did not write.
    exception_warnings: dict[tuple[str, str], str] = field(default_factory=dict)
