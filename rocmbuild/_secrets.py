"""Keep the passwords and tokens that rocmbuild is given out of what it writes."""

import base64
import hashlib
import json
import os
import re
from collections.abc import Iterable, Iterator
from contextlib import contextmanager
from dataclasses import dataclass
from pathlib import Path
from urllib.parse import quote, unquote

from rocmbuild.errors import RocmbuildError

PROXY_VARIABLES = tuple(
    spelling
    for name in ("http_proxy", "https_proxy", "ftp_proxy", "all_proxy", "no_proxy")
    for spelling in (name, name.upper())
)
_LOGIN = re.compile(r"(?<=://)[^/\s]+@")
# conda's /t/TOKEN/, and the parameters of signed addresses and of BuildKit's remote caches.
_TOKEN = re.compile(
    r"(?:^[^/]+/t/|[?&,][\w-]*(?:token|secret|password|signature|_key)=)([^/?&,#\s]+)",
    re.IGNORECASE,
)
_SHORTEST_HIDDEN = 6


def strip_credentials(text: str) -> str:
    """Return ``text`` without the logins of any addresses in it."""
    return _LOGIN.sub("", text)


def mask_tokens(url: str) -> str:
    """Return the address with a hash in place of each token, so that two of them still differ."""

    def mask(found: re.Match[str]) -> str:
        if found[1].startswith(("***", "masked-")):
            return found[0]
        digest = hashlib.sha256(os.fsencode(unquote(found[1]))).hexdigest()
        return f"{found[0].removesuffix(found[1])}masked-{digest[:8]}"

    scheme, separator, rest = url.partition("://")
    return scheme + separator + _TOKEN.sub(mask, rest)


@dataclass(frozen=True)
class _Secret:
    """Holds one secret. ``login`` is ``USER:PASSWORD``, or a token in its place."""

    value: str
    login: str = ""
    host: str = ""

    @property
    def spellings(self) -> set[str]:
        return {self.value, unquote(self.value), quote(unquote(self.value), safe="")}

    @property
    def is_distinctive(self) -> bool:
        """Return whether no image would hold it by chance, as it might "password"."""
        plain = self.value.isalpha() or self.value.isdigit()
        return len(self.value) >= (16 if plain else 8)

    @property
    def as_header(self) -> set[str]:
        """Return the login as HTTP's basic authentication encodes it."""
        if ":" not in self.login:
            return set()
        return {base64.b64encode(os.fsencode(unquote(self.login))).decode().rstrip("=")}


def _secrets_in(address: str, is_proxy: bool) -> Iterator[_Secret]:
    """Yield the secrets. A proxy has no path, so its login is all that precedes the last @."""
    rest = re.sub(r"^[\w+.-]+://", "", address.strip())
    login, _, place = (rest if is_proxy else rest.partition("/")[0]).rpartition("@")
    user, _, password = login.partition(":")
    host = re.split("[:/]", place)[0]
    if password:
        yield _Secret(password, login, host)
    # Some hosts take a token as the user's name, with no password or a dummy.
    tokens = [_Secret(user, login, host)] if not password or len(user) >= 20 else []
    tokens += map(_Secret, _TOKEN.findall(rest))
    yield from (token for token in tokens if token.is_distinctive)


def _proxies() -> list[str]:
    """Return the environment's proxies, and those that Docker's client adds to every build."""
    proxies = [os.environ.get(name, "") for name in PROXY_VARIABLES]
    folder = os.environ.get("DOCKER_CONFIG") or os.path.expanduser("~/.docker")
    try:
        by_engine = json.loads(Path(folder, "config.json").read_bytes())["proxies"]
        return proxies + [str(url) for settings in by_engine.values() for url in settings.values()]
    except (OSError, ValueError, LookupError, TypeError, AttributeError):
        return proxies


class Secrets:
    """Holds the secrets in ``addresses`` and in this machine's proxies, and bare ``values``."""

    def __init__(self, addresses: Iterable[str] = (), values: Iterable[str] = ()) -> None:
        self._all = {secret for address in addresses for secret in _secrets_in(address, False)}
        self._all |= {secret for proxy in _proxies() for secret in _secrets_in(proxy, True)}
        self._all |= {secret for secret in map(_Secret, values) if secret.is_distinctive}
        logins = {f"{secret.login}@" for secret in self._all if secret.login}
        logins |= set(map(unquote, logins))
        texts = {text for secret in self._all for text in secret.spellings | secret.as_header}
        texts = {text for text in texts if len(text) >= _SHORTEST_HIDDEN}
        self._hidden = sorted(logins | texts, key=len, reverse=True)
        self._logins = logins

    def redact(self, text: str) -> str:
        for secret in self._hidden:
            text = text.replace(secret, "" if secret in self._logins else "***")
        return strip_credentials(text)

    @contextmanager
    def redacting_errors(self) -> Iterator[None]:
        try:
            yield
        except RocmbuildError as error:
            error.message, error.remedy = self.redact(error.message), self.redact(error.remedy)
            error.args = (error.id, error.message, error.remedy)
            raise

    def search_patterns(self) -> set[bytes]:
        """Return the bytes to search a file for. A plain word counts only before its host."""
        found: set[str] = set()
        for secret in self._all:
            ending = "" if secret.is_distinctive else f"@{secret.host}"
            found |= {text + ending for text in secret.spellings} | secret.as_header
        return set(map(os.fsencode, found))
