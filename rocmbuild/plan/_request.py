"""What the user asked for, as it was typed."""

from dataclasses import dataclass


@dataclass(frozen=True, kw_only=True)
class Request:
    """The fields are the flags of ``rocmbuild plan``. Only ``gfx`` must be given."""

    rocm: str | None = None
    gfx: str | None = None
    framework: str | None = None
    python: str | None = None
    native: bool = False
    allow_unsupported: bool = False
    library: str | None = None
    rebuild: tuple[str, ...] = ()
    patches: tuple[str, ...] = ()
    sources: tuple[str, ...] = ()
    wheels: tuple[str, ...] = ()
    ref: str | None = None
    cpu_level: str | None = None
    slim: bool = True
