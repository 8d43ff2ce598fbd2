"""Talks HTTP to a registry, with its challenges, tokens and back-off."""

import random
import re
import threading
import time
from collections.abc import Callable, Iterable, Iterator, Mapping
from contextlib import suppress
from functools import cached_property
from pathlib import Path
from typing import IO, Any, TypeVar
from urllib.parse import urljoin, urlsplit

import msgspec
import requests
import urllib3
from requests.utils import DEFAULT_CA_BUNDLE_PATH

from rocmbuild import __version__
from rocmbuild._files import write_atomic
from rocmbuild._network import ca_bundle
from rocmbuild._paths import config_dir
from rocmbuild._reporter import Reporter
from rocmbuild._secrets import Secrets
from rocmbuild.errors import FailedError, MachineError, RocmbuildError
from rocmbuild.publish._address import Address, is_loopback
from rocmbuild.publish._logins import IDENTITY_TOKEN, Login, login_for

T = TypeVar("T")

ATTEMPTS = 6
FIRST_WAIT_SECONDS = 1.0
_MAX_WAIT_SECONDS = 120
CONNECT_SECONDS, READ_SECONDS = 10, 300
_MAX_ANSWER_BYTES = 4 << 20


class TransientError(Exception):
    """Marks a failure that is worth a retry."""

    def __init__(self, what: str, wait: float = 0) -> None:
        super().__init__(what)
        self.wait = wait


class RefusedError(FailedError):
    """Marks a request that the registry refuses with any login."""


class BadAnswerError(FailedError):
    """Marks an answer that cannot be used."""


class _Token(msgspec.Struct):
    token: str = ""
    access_token: str = ""


class Connection:
    """Makes one attempt with ``send``, and repeats a whole exchange with ``retry``."""

    def __init__(self, address: Address, actions: tuple[str, ...], reporter: Reporter) -> None:
        self.address = address
        self.reporter = reporter
        self._actions = actions
        self._base = ""
        self._challenge = self._authorization = ""
        self._login: Login | None = None
        self._answered = self._closed = False
        self._lock = threading.RLock()
        self._session = requests.Session()
        self._session.headers["User-Agent"] = f"rocmbuild/{__version__}"

    def secrets(self, addresses: Iterable[str] = ()) -> Secrets:
        """Return the secrets of ``addresses``, of the proxies, and of the login in use."""
        login = self._login
        return Secrets(addresses, [login.secret, login.encoded] if login else [])

    def close(self) -> None:
        self._closed = True
        self._session.close()

    def retry(self, exchange: Callable[[], T], transferred: Callable[[], int] = lambda: 0) -> T:
        """Repeat ``exchange`` after a transient error. An attempt that has ``transferred`` more
        bytes than any before it is not counted."""
        failures = furthest = 0
        while True:
            try:
                return exchange()
            except TransientError as error:
                if transferred() > furthest:
                    failures, furthest = 0, transferred()
                else:
                    failures += 1
                self._back_off(error, failures)

    def _back_off(self, error: TransientError, failures: int) -> None:
        host = self.address.host
        # A host that has never answered is more likely mistyped than busy.
        if not self._answered or self._closed:
            raise MachineError(
                "unreachable-registry",
                f"Cannot reach {host}: {error}.",
                "Check the address, the network and the proxy variables.",
            ) from None
        if failures >= ATTEMPTS or error.wait > _MAX_WAIT_SECONDS:
            when = f"in {error.wait / 60:.0f} minutes" if error.wait > 90 else "later"
            raise MachineError(
                "registry-unavailable", f"{host} keeps failing: {error}.", f"Try again {when}."
            ) from None
        # After progress the next attempt follows almost at once.
        factor = 2 ** (failures - 1) if failures else 0.05
        pause = max(FIRST_WAIT_SECONDS * factor * random.uniform(1, 1.25), error.wait)
        self.reporter.note(f"{host}: {error}; retrying in {pause:.0f} s.")
        time.sleep(pause)

    def call(self, method: str, path: str, **options: Any) -> requests.Response:
        """Send with retries, for an answer whose body is not needed."""
        with self.retry(lambda: self.send(method, path, **options)) as response:
            return response

    def send(
        self,
        method: str,
        path: str,
        *,
        headers: Mapping[str, str] | None = None,
        body: bytes | IO[bytes] | None = None,
        tolerated: tuple[int, ...] = (),
        optional: bool = False,
    ) -> requests.Response:
        """Request ``path``, which is below the repository or an address that the registry gave.
        For an ``optional`` interface, any failure after a redirect is tolerated."""
        url = urljoin(f"{self.origin()}/v2/{self.address.repository}/", path)
        own = _origin_of(url) == _origin_of(self._base)
        for last in (False, True):
            used = self._authorization if own else ""
            if body is not None and not isinstance(body, bytes):
                body.seek(0)
            response = self._request(method, url, used, headers=headers, data=body)
            # A challenge from the storage that a redirect led to must not draw the login.
            elsewhere = _origin_of(response.url) != _origin_of(self._base)
            # Some registries answer a login that has expired with 403.
            denied = response.status_code == 401 or (response.status_code == 403 and used)
            if not denied or last or elsewhere:
                break
            response.close()
            with self._lock:
                if self._authorization == used:
                    self._challenge = response.headers.get("WWW-Authenticate", self._challenge)
                    self._authenticate(self._challenge)
        if response.ok or response.status_code in tolerated or (optional and response.history):
            return response
        raise self._refusal(response)

    def origin(self) -> str:
        """Return the scheme and host. As for Docker, only loopback may lack TLS undeclared."""
        with self._lock:
            if not self._base:
                host, scheme = self.address.api_host, self.address.scheme
                if scheme is None and self.address.is_loopback:
                    # A server that wants TLS answers plain HTTP with 400, or hangs up.
                    with (
                        suppress(TransientError),
                        self._request("GET", f"http://{host}/v2/") as probe,
                    ):
                        scheme = None if probe.status_code == 400 else "http"
                self._base = f"{scheme or 'https'}://{host}"
            return self._base

    def _request(
        self, method: str, url: str, authorization: str = "", **options: Any
    ) -> requests.Response:
        def authorize(request: requests.PreparedRequest) -> requests.PreparedRequest:
            if authorization:
                request.headers["Authorization"] = authorization
            return request

        # The first limit stays on the socket until the whole body has been sent.
        connect = READ_SECONDS if options.get("data") else CONNECT_SECONDS
        try:
            name = urlsplit(url).hostname or ""
            response = self._session.request(
                method,
                url,
                auth=authorize,
                stream=True,
                timeout=(connect, READ_SECONDS) if self._answered else CONNECT_SECONDS,
                verify=self.ca_file,
                proxies={"no_proxy": name} if is_loopback(name) else None,
                **options,
            )
        except requests.exceptions.SSLError as error:
            if self._answered and "CERTIFICATE" not in str(error):
                raise TransientError("the connection broke") from None
            raise MachineError(
                "untrusted-certificate",
                f"The TLS connection to {name} failed.",
                "Set SSL_CERT_FILE to a bundle that holds its CA; for a registry without TLS, "
                "start the address with http://.",
            ) from None
        # The library's messages quote addresses, which can be signed.
        except requests.Timeout:
            raise TransientError("no answer in time") from None
        except (requests.RequestException, ValueError):
            raise TransientError("the connection failed") from None
        self._answered = True
        return response

    @cached_property
    def ca_file(self) -> str:
        """Return the system's certificates with the registry's own added, as Docker does."""
        system = ca_bundle() or Path(DEFAULT_CA_BUNDLE_PATH)
        # The second is that of a rootless engine.
        engines = (Path("/etc/docker"), config_dir("docker"))
        folders = (engine / "certs.d" / self.address.host for engine in engines)
        if not (own := [path for folder in folders for path in sorted(folder.glob("*.crt"))]):
            return str(system)
        joined = self.address.cache_folder / ".certificates.pem"
        write_atomic(joined, b"\n".join(path.read_bytes() for path in (system, *own)))
        return str(joined)

    def _authenticate(self, challenge: str) -> None:
        # Read at each challenge, since a helper's secret can expire within a night.
        self._login = login = login_for(self.address.host)
        if not re.match(r"bearer\b", challenge, re.IGNORECASE):
            self._authorization = login.basic if login else ""
            return
        pairs = re.findall(r'(\w+)=(?:"([^"]*)"|([^\s,]+))', challenge)
        asked = {name.lower(): quoted or bare for name, quoted, bare in pairs}
        realm = asked.get("realm", "")
        if not realm.startswith(("https://", self._base.partition("//")[0] + "//")):
            raise bad_answer(self.address, "a token service that is not on https")
        scope = f"repository:{self.address.repository}:{','.join(self._actions)}"
        wanted = {"service": asked.get("service", ""), "scope": scope}
        if login and login.user == IDENTITY_TOKEN:
            grant = {"grant_type": "refresh_token", "refresh_token": login.secret}
            form = wanted | grant | {"client_id": "rocmbuild"}
            response = self._request("POST", realm, data=form, allow_redirects=False)
        else:
            response = self._request("GET", realm, login.basic if login else "", params=wanted)
        if not response.ok:
            raise self._refusal(response)
        try:
            given = msgspec.json.decode(self.read(response), type=_Token)
        except (ValueError, msgspec.DecodeError):
            given = _Token()
        if not re.fullmatch(r"[!-~]+", token := given.token or given.access_token):
            raise bad_answer(self.address, "no token")
        self._authorization = f"Bearer {token}"

    def read(self, response: requests.Response, limit: int = _MAX_ANSWER_BYTES) -> bytes:
        content = bytearray()
        for block in blocks(response):
            content += block
            if len(content) > limit:
                raise bad_answer(self.address, "an answer that is too long")
        return bytes(content)

    def _refusal(self, response: requests.Response) -> TransientError | RocmbuildError:
        status, host = response.status_code, self.address.host
        # Only the codes are shown: the rest of a body can echo the request.
        codes = re.findall(rb'"code"\s*:\s*"([A-Z_]{1,40})"', _start_of(response))
        summary = " ".join([f"HTTP {status}", *(code.decode() for code in codes[:1])])
        if status in (408, 429) or (status >= 500 and status != 501):
            return TransientError(summary, _retry_after(response.headers.get("Retry-After", "")))
        if status in (401, 403):
            whom = "Docker's login" if self._login else "access without a login"
            return MachineError(
                "registry-denied",
                f"{host} refuses {whom} for {self.address.repository} ({summary}).",
                f"Check the repository's name, and run `docker login {host}` with an account "
                f"that may {' and '.join(self._actions)}. Many registries say the same of a "
                "repository that does not exist yet.",
            )
        remedy = "Check that the address is that of an OCI registry, and see its log."
        if b"NAME_UNKNOWN" in codes:
            remedy = f"Create the repository {self.address.repository} first, as ECR requires."
        return RefusedError(
            "registry-refused",
            f"{host} refused a {response.request.method} request ({summary}).",
            remedy,
        )


def blocks(response: requests.Response) -> Iterator[bytes]:
    """Yield the body as it arrives, so that none of it is lost with the connection."""
    with response:
        try:
            yield from iter(lambda: response.raw.read1(1 << 18, decode_content=True), b"")
        except urllib3.exceptions.HTTPError:
            raise TransientError("the connection broke") from None


def _start_of(response: requests.Response) -> bytes:
    with response:
        try:
            return next(response.iter_content(1 << 12), b"")
        except requests.RequestException:
            return b""


def bad_answer(address: Address, what: str) -> BadAnswerError:
    return BadAnswerError(
        "bad-registry-answer",
        f"{address} sent {what}.",
        "Check that the address is that of an OCI registry; if it is, tell its owner.",
    )


def _origin_of(url: str) -> tuple[str, str]:
    parts = urlsplit(url)
    usual = ":443" if parts.scheme == "https" else ":80"
    return parts.scheme, parts.netloc.lower().removesuffix(usual)


def _retry_after(text: str) -> float:
    try:
        return urllib3.Retry().parse_retry_after(text)
    except (urllib3.exceptions.InvalidHeader, ValueError, OverflowError):
        return 0
