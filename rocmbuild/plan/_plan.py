"""Define the plan as users and records see it. Its JSON form is public."""

from typing import Literal

import msgspec

from rocmbuild.plan._full_check import FullCheckSummary

EvidenceLevel = Literal["untested", "rehearsed", "built", "gpu-tested"]


class Software(msgspec.Struct, frozen=True):
    name: str
    version: str


class Reason(msgspec.Struct, frozen=True):
    """Says why a ``rocm``, ``gfx``, ``framework``, ``python``, ``fix``, ``rebuild`` or ``cost`` is
    what it is."""

    about: str
    value: str
    why: str


class StaleEvidence(msgspec.Struct, frozen=True, kw_only=True):
    """What was proved of an earlier form of this build. With ``same_compile``, only the image
    around the wheels has changed since."""

    level: EvidenceLevel
    date: str
    emulated: bool = False
    same_compile: bool = False


class Cost(msgspec.Struct, frozen=True, kw_only=True):
    """The cost of a first build. ``memory_gb`` is for each compile job, and ``basis`` says of each
    figure whether it is measured or estimated."""

    disk_gb: int
    memory_gb: float
    cpu_hours: float
    basis: dict[str, Literal["measured", "estimated"]]


class HostNeeds(msgspec.Struct, frozen=True, kw_only=True):
    """What the wheels need without the image: apt's ``packages``, some from the ``repositories``,
    and pip's ``requirements``. With ``fixes_in_wheels`` they carry the fixed parts of ROCm.
    Where the system lacks their Python, its ``installer_python`` can install conda-forge's."""

    system: str
    repositories: tuple[str, ...]
    packages: tuple[str, ...]
    requirements: tuple[str, ...]
    fixes_in_wheels: bool
    installer_python: str | None = None


class OtherStack(msgspec.Struct, frozen=True, kw_only=True):
    what: str
    command: str


class Alternative(msgspec.Struct, frozen=True, kw_only=True):
    """Something that others offer. ``checked`` is the date on which its ``source`` was read."""

    what: str
    command: str
    source: str
    checked: str


class Plan(msgspec.Struct, frozen=True, kw_only=True):
    """A request with everything filled in. A library that is built alone has no ``framework``,
    ``python`` or ``image``. ``digest`` is the image's. ``require_emulation`` tells earlier releases
    of rocmbuild to heed a failure on the software GPU."""

    schema: int = 1
    name: str
    rocm: str
    gfx: tuple[str, ...]
    framework: Software | None
    library: Software | None = None
    python: str | None
    fixes: tuple[str, ...]
    rebuild: tuple[str, ...]
    env: dict[str, str]
    overrides: dict[str, str] = {}
    cpu_level: str
    cpu_flags: tuple[str, ...] = ()
    slim: bool = True
    custom: bool = False
    custom_options: tuple[str, ...] = ()
    unsupported: tuple[str, ...] = ()
    replaced_sources: tuple[str, ...] | None = None
    warnings: tuple[str, ...]
    host: HostNeeds | None = None
    install_notes: tuple[str, ...] = ()
    reasons: tuple[Reason, ...] = ()
    image: str | None
    wheel_version: str | None = None
    evidence: EvidenceLevel
    emulated: bool = False
    full_checks: tuple[FullCheckSummary, ...] = ()
    stale_evidence: StaleEvidence | None = None
    require_emulation: bool = False
    needs: Cost | None = None
    other_stacks: tuple[OtherStack, ...] = ()
    alternatives: tuple[Alternative, ...] = ()
    digest: str
    compile_digest: str | None = None

    @property
    def software(self) -> Software:
        """Return the framework, or else the library that is built alone."""
        software = self.framework or self.library
        assert software is not None
        return software

    @property
    def description(self) -> str:
        name, version = self.software.name, self.software.version
        return f"{name} {version} on ROCm {self.rocm}, for {', '.join(self.gfx)}"
