"""Reads Docker's logins from its config file and credential helpers, with Docker's SDK."""

import base64
import os
import warnings
from dataclasses import dataclass, field
from multiprocessing import TimeoutError as PoolTimeoutError
from multiprocessing.pool import ThreadPool
from pathlib import Path
from typing import Any

import msgspec

from rocmbuild.errors import InputError, MachineError
from rocmbuild.publish._address import DOCKER_HUB, normalized_host

# The user name by which a helper says that its secret is an OAuth refresh token.
IDENTITY_TOKEN = "<token>"
HELPER_SECONDS = 120
_HUB_KEY = "https://index.docker.io/v1/"
# A login by the browser stores these beside the Hub's entry. Neither is a password.
_HUB_TOKENS = (f"{_HUB_KEY}access-token", f"{_HUB_KEY}refresh-token")


@dataclass(frozen=True)
class Login:
    user: str = field(repr=False)
    secret: str = field(repr=False)

    @property
    def encoded(self) -> str:
        return base64.b64encode(f"{self.user}:{self.secret}".encode()).decode()

    @property
    def basic(self) -> str:
        return f"Basic {self.encoded}"


class _Entry(msgspec.Struct):
    auth: str = ""
    username: str = ""
    password: str = ""
    identitytoken: str = ""

    def for_sdk(self) -> dict[str, str]:
        """Convert it for the SDK, which takes no empty value and no plain password."""
        if self.identitytoken:
            return {"identitytoken": self.identitytoken}
        auth = self.auth or (self.password and Login(self.username, self.password).encoded)
        return {"auth": auth} if auth else {}


class _Config(msgspec.Struct, rename="camel"):
    auths: dict[str, _Entry] | None = None
    creds_store: str = ""
    cred_helpers: dict[str, str] | None = None

    def for_sdk(self, host: str) -> dict[str, Any]:
        """Return only what concerns ``host``, so that another damaged entry does no harm."""
        key = _HUB_KEY if host == DOCKER_HUB else host
        entries = {
            name: entry.for_sdk()
            for name, entry in (self.auths or {}).items()
            if normalized_host(name) == host and name not in _HUB_TOKENS
        }
        helpers = {normalized_host(at): name for at, name in (self.cred_helpers or {}).items()}
        return {
            "auths": {key: entries.get(key) or next(iter(entries.values()), {})},
            "credsStore": helpers.get(host, self.creds_store),
        }


def login_for(host: str) -> Login | None:
    # The SDK's own search takes a damaged file for none, and looks beyond DOCKER_CONFIG.
    path = Path(os.environ.get("DOCKER_CONFIG") or Path.home() / ".docker") / "config.json"
    try:
        config = msgspec.json.decode(path.read_bytes().strip() or b"{}", type=_Config)
        # The SDK would wait for a helper for ever.
        with ThreadPool(1) as pool:
            found = pool.apply_async(_resolve, (config.for_sdk(host), host)).get(HELPER_SECONDS)
    except FileNotFoundError:
        return None
    except PoolTimeoutError:
        raise MachineError(
            "bad-login",
            "Docker's credential helper did not answer.",
            "Unlock the store of logins and retry.",
        ) from None
    # The cause is left out, since it can quote the file.
    except (OSError, ValueError, LookupError, TypeError, msgspec.DecodeError):
        raise InputError(
            "bad-login",
            f"The logins in {path}, or those of its credential helper, cannot be read.",
            f"Fix or remove that file, and run `docker login {host}`.",
        ) from None
    if token := found.get("identitytoken"):
        return Login(IDENTITY_TOKEN, token)
    return Login(found["username"], found["password"]) if found.get("password") else None


def _resolve(config: dict[str, Any], host: str) -> dict[str, str]:
    from docker import auth, errors

    try:
        with warnings.catch_warnings():
            warnings.simplefilter("ignore")
            found = auth.resolve_authconfig(auth.load_config(config_dict=config), host)
    except errors.DockerException:
        # A helper that is gone or locked must not bar the way to a public registry.
        return {}
    return {name.lower(): value for name, value in (found or {}).items()}
