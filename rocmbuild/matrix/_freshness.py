"""Decides whether an earlier build still matches a cell's inputs."""

import re
from datetime import datetime, timedelta
from operator import attrgetter

from rocmbuild import _network
from rocmbuild._paths import user_path
from rocmbuild._secrets import strip_credentials
from rocmbuild.build import Options, previous_lock
from rocmbuild.errors import FailedError, InputError
from rocmbuild.plan import Resolution
from rocmbuild.records import find_record, local_records

_UNITS = {"s": 1, "m": 60, "h": 3600, "d": 86400, "w": 7 * 86400}
_GONE = (404, 410)


def parse_duration(text: str, flag: str = "--max-age", default_unit: str = "d") -> timedelta:
    found = re.fullmatch(r"(\d{1,4}(?:\.\d+)?) *([smhdw]?)", text.strip().lower(), re.ASCII)
    if found is None:
        raise InputError("usage", f"{flag} cannot be {text!r}.", "Write it like 7d, 12h or 90m.")
    return timedelta(seconds=float(found[1]) * _UNITS[found[2] or default_unit])


def must_refresh(
    resolution: Resolution, options: Options, commits: dict[str, str], cutoff: datetime, aged: bool
) -> bool:
    """Tell whether this machine's lock leads back to old inputs. ``aged`` says that the release is
    too old. A lock that a killed run renewed is kept, and with it the cache."""
    plan = resolution.plan
    folder = user_path(options.out) / plan.name
    records = [
        record
        for record in (find_record(folder), *local_records())
        if record and record.plan.digest == plan.digest and not record.rehearsal
    ]
    # A record without a log was pulled, and a night signs only what it has built.
    if options.sign and records and max(records, key=attrgetter("created")).log is None:
        return True
    lock = previous_lock(plan, folder) or (records[0].lock if records else None)
    if lock and lock.commits != commits:
        return True
    if lock and lock.refreshed and datetime.fromisoformat(lock.refreshed) > cutoff:
        return False
    dates = [datetime.fromisoformat(record.created) for record in records]
    return aged or (bool(dates) and max(dates) <= cutoff)


def require_live_links(resolution: Resolution, options: Options) -> None:
    """Raise for a link that has died since the last build, which the download cache would hide."""
    if not options.shares_hosts_network:
        return
    mirrors, spec = _network.Mirrors(options.mirrors), resolution.spec
    urls = [repository.key for repository in spec.repositories]
    fallbacks = {}
    for origin in (source.origin for source in spec.sources):
        if origin and origin.git:
            urls.append(f"{origin.git.rstrip('/')}/info/refs?service=git-upload-pack")
        elif origin and origin.url and not origin.lookup:
            urls.append(origin.url)
            fallbacks[origin.url] = origin.fallback_url

    def status_of(url: str) -> int:
        with _network.get(mirrors.apply(url)) as response:
            return response.status_code

    for url in dict.fromkeys(urls):
        fallback = fallbacks.get(url)
        if (status := status_of(url)) in _GONE and (not fallback or status_of(fallback) in _GONE):
            raise FailedError(
                "dead-link",
                f"{strip_credentials(url)} answers {status}.",
                "Point the recipe at another copy; its checksum proves that it is the same.",
            )
