"""Handle mirrors, proxies and certificates, and detect unreachable hosts early."""

import os
import re
import ssl
from collections.abc import Iterable, Sequence
from concurrent.futures import ThreadPoolExecutor
from pathlib import Path
from typing import TYPE_CHECKING
from urllib.parse import urlsplit

from rocmbuild._secrets import PROXY_VARIABLES
from rocmbuild._text import quoted
from rocmbuild.errors import InputError, MachineError, UnreachableHostError

if TYPE_CHECKING:
    import requests

ALIASES = ("pypi", "conda-forge")
_ADDRESS = re.compile(r"https?://[^/\s][!-~]*")
_CA_VARIABLES = ("SSL_CERT_FILE", "REQUESTS_CA_BUNDLE", "CURL_CA_BUNDLE", "PIP_CERT")
_CA_FILES = ("/etc/ssl/certs/ca-certificates.crt", "/etc/pki/tls/certs/ca-bundle.crt")
_LARGEST_SECRET = 500 * 1024
_ANSWER_SECONDS = 5


class Mirrors:
    """Holds ``FROM=TO`` pairs. FROM is the start of an address, or one of ``ALIASES``."""

    def __init__(self, typed: Sequence[str]) -> None:
        pairs = {}
        for number, text in enumerate(typed, 1):
            origin, _, mirror = (part.strip().rstrip("/") for part in text.partition("="))
            origin = origin.lower() if origin.lower() in ALIASES else origin
            if not (origin in ALIASES or _is_address(origin)) or not _is_address(mirror):
                raise InputError(
                    "bad-mirror",
                    f"Mirror {number} (--mirror) cannot be {quoted(text)}.",
                    "Write FROM=TO with two http(s) addresses; FROM can be pypi or conda-forge. "
                    "In a password, write signs such as / and # as %2F and %23.",
                )
            pairs[origin] = mirror
        self.pairs = dict(sorted(pairs.items(), key=lambda pair: -len(pair[0])))

    def apply(self, url: str) -> str:
        for origin, mirror in self.pairs.items():
            if f"{url}/".startswith(f"{origin}/"):
                return mirror + url[len(origin) :]
        return url


def mirror_addresses(typed: Iterable[str]) -> list[str]:
    """Return both sides of each ``FROM=TO``, well formed or not."""
    return [side for text in typed for side in text.split("=", 1)]


def _is_address(text: str) -> bool:
    try:
        return bool(
            _ADDRESS.fullmatch(text) and urlsplit(text).hostname and urlsplit(text).port != 0
        )
    except ValueError:
        return False


def proxy_variables() -> list[str]:
    """Return the names of those that are set. Docker keeps them out of images and cache keys."""
    return [name for name in PROXY_VARIABLES if os.environ.get(name)]


def ca_bundle() -> Path | None:
    for variable in _CA_VARIABLES:
        if named := os.environ.get(variable):
            if not os.path.isfile(named):
                raise InputError(
                    "bad-ca-bundle",
                    f"{variable} names {named}, which is not a file.",
                    "Correct it.",
                )
            return Path(named)
    usual = (ssl.get_default_verify_paths().cafile, *_CA_FILES)
    return next((Path(path) for path in usual if path and os.path.isfile(path)), None)


def certificates() -> bytes:
    """Return the host's bundle without comments or repeats, since BuildKit limits a secret's
    size."""
    if (bundle := ca_bundle()) is None:
        return b""
    block = rb"-----BEGIN [A-Z ]*CERTIFICATE-----.*?-----END [A-Z ]*CERTIFICATE-----"
    found = dict.fromkeys(re.findall(block, bundle.read_bytes(), re.DOTALL))
    content = b"".join(certificate + b"\n" for certificate in found)
    if len(content) > _LARGEST_SECRET:
        raise InputError(
            "bad-ca-bundle",
            f"{bundle} is larger than the 500 KiB that BuildKit passes to a build.",
            "Set SSL_CERT_FILE to a smaller bundle.",
        )
    return content


def get(url: str) -> "requests.Response":
    """Return the response, of any status. Its body is read on demand."""
    import requests

    try:
        verify = str(ca_bundle() or "") or True
        return requests.get(url, timeout=_ANSWER_SECONDS, verify=verify, stream=True)
    except requests.exceptions.SSLError as error:
        raise MachineError(
            "untrusted-certificate",
            f"The TLS connection to {_host(url)} failed.",
            "Behind a proxy that inspects TLS, set SSL_CERT_FILE to a bundle that holds its CA.",
        ) from error
    except requests.RequestException as error:
        raise _unreachable([url]) from error


def require_reachable(urls: Iterable[str]) -> None:
    """Raise unless each host answers. They are asked in parallel."""

    def failure(url: str) -> MachineError | None:
        try:
            get(url).close()
        except MachineError as error:
            return error
        return None

    per_host = list({_host(url): url for url in urls}.values())
    with ThreadPoolExecutor(max(len(per_host), 1)) as pool:
        failures = dict(zip(per_host, pool.map(failure, per_host), strict=True))
    if lost := [url for url, error in failures.items() if isinstance(error, UnreachableHostError)]:
        raise _unreachable(lost)
    if other := next(filter(None, failures.values()), None):
        raise other


def _host(url: str) -> str:
    return urlsplit(url).netloc.rpartition("@")[2]


def _unreachable(urls: Sequence[str]) -> MachineError:
    return UnreachableHostError(
        "unreachable-host",
        f"Cannot reach {', '.join(sorted(map(_host, urls)))}, which this build downloads from.",
        "Check the network and the proxy variables; `--mirror FROM=TO` and `--source NAME=PATH` "
        "do without a host.",
    )
