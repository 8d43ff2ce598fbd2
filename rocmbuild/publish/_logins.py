"""Docker's own logins: its config file and its credential helpers."""

import base64
import os
import subprocess
from dataclasses import dataclass, field
from pathlib import Path

import msgspec

from rocmbuild.errors import InputError, MachineError
from rocmbuild.publish._address import DOCKER_HUB, plain_host

# The user name by which a helper says that its secret is an OAuth refresh token.
IDENTITY_TOKEN = "<token>"
_HELPER_SECONDS = 120


@dataclass(frozen=True)
class Login:
    user: str = field(repr=False)
    secret: str = field(repr=False)

    @property
    def basic(self) -> str:
        return "Basic " + base64.b64encode(f"{self.user}:{self.secret}".encode()).decode()


class _Entry(msgspec.Struct):
    auth: str = ""
    username: str = ""
    password: str = ""
    identitytoken: str = ""


class _Config(msgspec.Struct, rename="camel"):
    auths: dict[str, _Entry] | None = None
    creds_store: str = ""
    cred_helpers: dict[str, str] | None = None


class _Answer(msgspec.Struct, rename="pascal"):
    username: str = ""
    secret: str = ""


def login_for(host: str) -> Login | None:
    path = Path(os.environ.get("DOCKER_CONFIG") or Path.home() / ".docker") / "config.json"
    try:
        config = msgspec.json.decode(path.read_bytes().strip() or b"{}", type=_Config)
        helpers = {plain_host(key): name for key, name in (config.cred_helpers or {}).items()}
        if helper := helpers.get(host, config.creds_store):
            return _ask(helper, host)
        entries = {plain_host(key): entry for key, entry in (config.auths or {}).items()}
        return _read(entries.get(host, _Entry()))
    except FileNotFoundError:
        return None
    # The cause is left out, since it can quote the file.
    except (OSError, ValueError, msgspec.DecodeError):
        raise InputError(
            "bad-login",
            f"The logins in {path} cannot be read.",
            f"Mend or remove that file, and run `docker login {host}`.",
        ) from None


def _read(entry: _Entry) -> Login | None:
    if entry.identitytoken:
        return Login(IDENTITY_TOKEN, entry.identitytoken)
    if entry.auth:
        user, secret = base64.b64decode(entry.auth).decode().split(":", 1)
        return Login(user, secret)
    return Login(entry.username, entry.password) if entry.password else None


def _ask(helper: str, host: str) -> Login | None:
    program = f"docker-credential-{helper}"
    server = "https://index.docker.io/v1/" if host == DOCKER_HUB else host
    try:
        done = subprocess.run(
            [program, "get"], input=server.encode(), capture_output=True, timeout=_HELPER_SECONDS
        )
    except FileNotFoundError:
        # A config that outlived its helper must not bar the way to a public registry.
        return None
    except subprocess.TimeoutExpired:
        raise MachineError(
            "bad-login", f"{program} gave no answer.", "Unlock the store of logins and retry."
        ) from None
    answer = _Answer() if done.returncode else msgspec.json.decode(done.stdout, type=_Answer)
    return Login(answer.username, answer.secret) if answer.secret else None
