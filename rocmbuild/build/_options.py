"""Define how a build is carried out. None of this is part of the plan."""

from dataclasses import dataclass
from pathlib import Path


@dataclass(frozen=True, kw_only=True)
class Options:
    """Holds the flags of ``rocmbuild build``, and two more settings.

    ``deadline`` is the time, in seconds since 1970, at which a running compile is stopped. With
    ``sign``, only compiler caches of that signer are used, and the saved one is signed.
    """

    out: str | Path = "dist"
    jobs: int | None = None
    base_image: str | None = None
    network: str | None = None
    mirrors: tuple[str, ...] = ()
    refresh: bool = False
    min_disk_gb: float | None = None
    builder: str | None = None
    cache_from: tuple[str, ...] = ()
    cache_to: tuple[str, ...] = ()
    rehearsal: bool = False
    registry: str | None = None
    smoke: bool = True
    offline: str | Path | None = None
    compiler_cache: str | None = None
    shell_on_failure: bool = False
    sign: str | None = None
    deadline: float | None = None

    @property
    def shares_hosts_network(self) -> bool:
        """Return whether the steps reach only the hosts that this machine does."""
        return self.network in (None, "default", "host") and not self.builder
