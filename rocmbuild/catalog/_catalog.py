"""Hold all that rocmbuild knows."""

from dataclasses import dataclass, field

from rocmbuild.catalog._fixes import Fix
from rocmbuild.catalog._gpus import GpuTable
from rocmbuild.catalog._recipes import Framework, Library, Rocm
from rocmbuild.catalog._scope import BuildFacts
from rocmbuild.catalog._tables import CpuFile


@dataclass(frozen=True)
class Catalog:
    """All that rocmbuild knows. Pass it on as it is: only rocmbuild reads its attributes."""

    gpus: GpuTable
    cpu: CpuFile
    rocm: dict[str, Rocm]
    # By ROCm recipe: those that it extends without changing their version.
    rocm_parents: dict[str, tuple[str, ...]]
    frameworks: dict[str, Framework]
    libraries: dict[str, Library]
    fixes: dict[str, Fix]
    customised: bool
    warnings: tuple[str, ...] = ()
    # By fix and ROCm recipe: the warning for an `except_rocm` that the fix's author did not write.
    exception_warnings: dict[tuple[str, str], str] = field(default_factory=dict)

    def platform(self, name: str, targets: tuple[str, ...]) -> BuildFacts:
        """Return what is known of any build on this ROCm recipe for these targets."""
        rocm = self.rocm[name]
        return BuildFacts(
            name,
            targets,
            rocm_version=rocm.version or "",
            rocm_parents=self.rocm_parents[name],
            rocm_values=tuple(rocm.values),
            distro=rocm.base.distribution if rocm.base else "",
        )
