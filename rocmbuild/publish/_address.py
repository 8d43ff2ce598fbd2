"""Parses a registry's address: ``[http://]HOST[:PORT][/REPOSITORY]``."""

import hashlib
import ipaddress
import re
from dataclasses import dataclass
from pathlib import Path
from urllib.parse import urlsplit

from rocmbuild._paths import cache_dir
from rocmbuild._secrets import strip_credentials
from rocmbuild.errors import InputError

DOCKER_HUB = "docker.io"
_DEFAULT_REPOSITORY = "rocmbuild"
# On these hosts a repository's name starts with that of its owner.
_OWNER_FIRST = (DOCKER_HUB, "ghcr.io", "quay.io")
_PART = r"[a-z0-9]+(?:(?:\.|__?|-+)[a-z0-9]+)*"
_ADDRESS = re.compile(
    r"(?:(?P<scheme>https?|oci|docker)://)?"
    r"(?P<name>[a-z0-9](?:[a-z0-9.-]*[a-z0-9])?|\[[0-9a-f:]+\])(?::(?P<port>\d{1,5}))?"
    rf"(?:/(?P<repository>{_PART}(?:/{_PART})*))?",
    re.ASCII,
)


@dataclass(frozen=True)
class Address:
    """Names the one ``repository`` that holds every release; few registries can list theirs."""

    host: str
    repository: str
    scheme: str | None = None

    def __str__(self) -> str:
        return f"{self.host}/{self.repository}"

    @property
    def typed(self) -> str:
        """Return it as --registry takes it."""
        return f"http://{self}" if self.scheme == "http" else str(self)

    @property
    def cache_folder(self) -> Path:
        return cache_dir() / "registries" / hashlib.sha256(self.typed.encode()).hexdigest()[:16]

    @property
    def is_loopback(self) -> bool:
        return is_loopback(urlsplit(f"//{self.host}").hostname or "")

    @property
    def api_host(self) -> str:
        return "registry-1.docker.io" if self.host == DOCKER_HUB else self.host


def is_loopback(name: str) -> bool:
    try:
        return ipaddress.ip_address(name.strip("[]")).is_loopback
    except ValueError:
        return name == "localhost"


def normalized_host(text: str) -> str:
    """Return the host of an address in Docker's config, with one name for Docker Hub."""
    host = text.lower().split("://")[-1].partition("/")[0]
    return DOCKER_HUB if host in ("index.docker.io", "registry-1.docker.io") else host


def parse_address(typed: str) -> Address:
    # GitHub spells owners with capitals, and its registry takes only lower case.
    text = typed.strip().rstrip("/").lower()
    if "@" in text and "@sha256:" not in text:
        raise InputError(
            "bad-registry",
            "The registry's address holds a login.",
            "Leave it out, and run `docker login` instead.",
        )
    found = _ADDRESS.fullmatch(text) if len(text) < 256 else None
    # As for Docker, a first part without a dot or a port is not a host.
    if (
        found is None
        or not (found["port"] or "." in found["name"] or is_loopback(found["name"]))
        or ".." in found["name"]
        or not 0 < int(found["port"] or 443) < 1 << 16
    ):
        raise InputError(
            "bad-registry",
            f"{strip_credentials(typed)[:300]!r} is not a registry's address.",
            "Write HOST[:PORT][/REPOSITORY] without a tag, as in localhost:5000 or "
            "ghcr.io/OWNER/rocmbuild.",
        )
    host = normalized_host(found["name"] + (f":{found['port']}" if found["port"] else ""))
    repository = _repository(host, found["repository"])
    scheme = found["scheme"] if found["scheme"] in ("http", "https") else None
    return Address(host, repository, scheme)


def _repository(host: str, path: str | None) -> str:
    if host not in _OWNER_FIRST:
        return path or _DEFAULT_REPOSITORY
    if path is None or (host == DOCKER_HUB and path.count("/") > 1):
        raise InputError(
            "bad-registry",
            f"A repository on {host} is named OWNER/NAME.",
            f"Write {host}/OWNER/NAME, or {host}/OWNER for the name {_DEFAULT_REPOSITORY}.",
        )
    return path if "/" in path else f"{path}/{_DEFAULT_REPOSITORY}"
