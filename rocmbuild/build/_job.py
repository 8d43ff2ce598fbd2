"""Hold what every part of one build needs."""

import re
import time
from dataclasses import dataclass
from functools import cached_property
from pathlib import Path

from rocmbuild import _engine
from rocmbuild._network import Mirrors, mirror_addresses
from rocmbuild._paths import user_path
from rocmbuild._reporter import Reporter
from rocmbuild._secrets import Secrets
from rocmbuild.build._options import Options
from rocmbuild.errors import InputError, MachineError
from rocmbuild.offline import Proxy
from rocmbuild.plan import Plan, Resolution
from rocmbuild.records import Lock


@dataclass(frozen=True)
class Downloads:
    """Holds the proxy that records or replays every download, and the lock that goes with its
    folder."""

    proxy: Proxy
    lock: Lock


@dataclass(frozen=True)
class Job:
    resolution: Resolution
    options: Options
    reporter: Reporter
    mirrors: Mirrors
    engine: _engine.EngineInfo
    proxied: Downloads | None = None

    @property
    def plan(self) -> Plan:
        return self.resolution.plan

    @property
    def suffix(self) -> str:
        """Return what keeps the names of a rehearsal apart from those of a real build."""
        return "-rehearsal" if self.options.rehearsal else ""

    @property
    def name(self) -> str:
        return self.plan.name + self.suffix

    @property
    def image(self) -> str | None:
        return self.plan.image and self.plan.image + self.suffix

    @property
    def folder(self) -> Path:
        return user_path(self.options.out).absolute() / self.name

    @property
    def rejected_folder(self) -> Path:
        return self.folder.parent / "rejected" / self.name

    @property
    def hosts(self) -> list[str]:
        """Return an address on each host that can be tried before the build starts."""
        return [
            *self.mirrors.pairs.values(),
            *map(self.mirrors.apply, download_addresses(self.resolution)),
        ]

    @cached_property
    def secrets(self) -> Secrets:
        caches = (*self.options.cache_from, *self.options.cache_to)
        return plan_secrets(self.resolution, *mirror_addresses(self.options.mirrors), *caches)

    def require_time(self) -> None:
        if self.options.deadline is not None and time.time() > self.options.deadline:
            raise MachineError(
                "out-of-time",
                f"The time was up before {self.name} was finished.",
                "Run the same command again: it goes on from the compiler cache.",
            )


def download_addresses(resolution: Resolution) -> list[str]:
    """Return the addresses that the recipes name, without those of apt, pip and conda."""
    spec = resolution.spec
    urls = [url for repo in spec.repositories for url in (repo.key, repo.url)]
    for source in spec.sources:
        if source.origin and source.name not in resolution.local_sources:
            urls += filter(None, [source.origin.url, source.origin.git])
    return urls


def plan_secrets(resolution: Resolution, *addresses: str) -> Secrets:
    """Return the secrets in the recipes' addresses, in ``addresses`` and in the proxies."""
    fallbacks = (source.origin.fallback_url for source in resolution.spec.sources if source.origin)
    return Secrets([*download_addresses(resolution), *filter(None, fallbacks), *addresses])


def new_job(resolution: Resolution, options: Options, reporter: Reporter) -> Job:
    """Return the job, or raise if an option is wrong or no engine answers."""
    if options.base_image is not None:
        _engine.validate_reference(options.base_image)
    for flag, value in (("--network", options.network), ("--builder", options.builder)):
        if value is not None and not re.fullmatch(r"\w[\w.-]*", value, re.ASCII):
            raise InputError("usage", f"{flag} cannot be {value!r}.", "Give a plain name.")
    if options.jobs is not None and options.jobs < 1:
        raise InputError("usage", f"--jobs cannot be {options.jobs}.", "Give 1 or more.")
    return Job(resolution, options, reporter, Mirrors(options.mirrors), _engine.info())
