"""Define all that shapes a build's result, which is the templates' input."""

import msgspec

from rocmbuild.catalog import (
    BaseImage,
    Change,
    Check,
    HostFolder,
    Repository,
    Slimming,
    Source,
    Step,
)

# Where an image holds a framework's programs, and its own smoke test.
PROGRAMS = "/opt/programs"
OWN_SMOKE = "/opt/rocmbuild/smoke"


class FixSpec(msgspec.Struct, frozen=True, kw_only=True):
    id: str
    changes: tuple[Change, ...]
    checks: tuple[Check, ...] = ()

    @property
    def has_diff(self) -> bool:
        return any(change.diff for change in self.changes)


class SourceSpec(msgspec.Struct, frozen=True, kw_only=True):
    """A source that comes from ``origin``, or from the user's own copy whose content hash is
    ``local``."""

    name: str
    origin: Source | None
    local: str | None = None
    fixes: tuple[FixSpec, ...] = ()


class Stage(msgspec.Struct, frozen=True, kw_only=True):
    """A step's ``file`` is here a key of ``Spec.files``."""

    packages: tuple[str, ...] = ()
    requirements: tuple[str, ...] = ()
    env: dict[str, str] = {}
    steps: tuple[Step, ...] = ()
    fetch_steps: tuple[Step, ...] = ()
    shard_steps: tuple[Step, ...] = ()
    wheel_requirements: tuple[str, ...] = ()


class Component(msgspec.Struct, frozen=True, kw_only=True):
    """Something that is compiled: one of the framework's wheels, or a ROCm library."""

    name: str
    version: str
    sources: tuple[SourceSpec, ...]
    stage: Stage


class LibrarySpec(Component, frozen=True, kw_only=True):
    file: str
    replaces: tuple[str, ...]
    stock_packages: tuple[str, ...]
    is_compiler: bool = False
    is_overlay: bool = False


class GivenWheel(msgspec.Struct, frozen=True, kw_only=True):
    """A requirement to download, or the name and checksum of the user's file."""

    name: str
    sha256: str | None = None


class ImageSpec(msgspec.Struct, frozen=True, kw_only=True):
    python: str
    stage: Stage
    smoke: str
    provides: tuple[str, ...]
    rivals: tuple[str, ...]
    slim: Slimming | None
    kept_targets: tuple[str, ...]
    smoke_test: Step | None = None
    programs: tuple[str, ...] = ()
    command: tuple[str, ...] = ()
    runtime_fixes: Stage = Stage()
    has_fixed_variables: bool = False
    host_folders: tuple[HostFolder, ...] = ()
    gpu_wheel: str | None = None


class Spec(msgspec.Struct, frozen=True, kw_only=True):
    rocm: str
    prefix: str
    base: BaseImage
    repositories: tuple[Repository, ...]
    gfx: tuple[str, ...]
    runtime: Stage
    sdk: Stage
    sdk_fixes: tuple[FixSpec, ...]
    sdk_fix_steps: Stage = Stage()
    compiler_packages: tuple[str, ...]
    libraries: tuple[LibrarySpec, ...]
    components: tuple[Component, ...] = ()
    given_wheels: tuple[GivenWheel, ...] = ()
    image: ImageSpec | None = None
    preflight: Stage = Stage()
    files: dict[str, str] = {}

    @property
    def compilers(self) -> tuple[LibrarySpec, ...]:
        return tuple(library for library in self.libraries if library.is_compiler)

    @property
    def fixes_sdk(self) -> bool:
        return bool(self.sdk_fixes or self.sdk_fix_steps.steps)

    @property
    def changes_rocm(self) -> bool:
        """Tell whether the image's ROCm has other files than the release's, slimming aside."""
        return bool(
            self.libraries or self.fixes_sdk or (self.image and self.image.runtime_fixes.steps)
        )

    @property
    def has_fixes_in_wheels(self) -> bool:
        """Tell whether the wheels carry the image's fixes to ROCm. Given wheels stay as they
        are."""
        if self.image is None or not self.components:
            return False
        return self.changes_rocm or self.image.has_fixed_variables

    @property
    def compiled(self) -> tuple[Component, ...]:
        return (*self.libraries, *self.components)

    @property
    def sources(self) -> tuple[SourceSpec, ...]:
        return tuple(source for component in self.compiled for source in component.sources)
