"""Signs and verifies manifests with cosign. A release's index covers all of its parts."""

import hashlib
import os
import re
import subprocess
from collections.abc import Sequence

from rocmbuild._files import write_atomic
from rocmbuild._paths import PACKAGE, user_path
from rocmbuild._text import printable
from rocmbuild.errors import FailedError, InputError, MachineError
from rocmbuild.publish._documents import workflow_url
from rocmbuild.publish._oci import Repository

IDENTITY = "identity"
SIGNATURE_TAG = r"sha256-[0-9a-f]{64}(\.sig)?"
TRUSTED_IDENTITY = re.compile(r"identity=(\S+?)(?:,issuer=(\S+))?")
PUBLIC_KEY = re.compile(r"-----BEGIN PUBLIC KEY-----[^-]+-----END PUBLIC KEY-----")
_NO_SERVICES = f"--signing-config={PACKAGE}/publish/sigstore/no-services.json"
_NO_ROOTS = f"--trusted-root={PACKAGE}/publish/sigstore/no-roots.json"
_GITHUB = "https://token.actions.githubusercontent.com"
# How Go's HTTP clients report a server that is down or busy.
_OUTAGE = re.compile(
    r"dial tcp|connection reset|i/o timeout|deadline exceeded|handshake timeout|\": EOF|"
    r"unexpected EOF|TOOMANYREQUESTS|UNAVAILABLE|status(?: code)?[:=]? ?(?:429|5\d\d)\b"
)


def signing_options(signer: str) -> list[str]:
    """Return cosign's flags. A key's signature goes into no public log."""
    if signer == IDENTITY:
        return []
    return [f"--key={_key(signer, '--sign')}", _NO_SERVICES, _NO_ROOTS]


def _verifying_options(trusted: str) -> list[str]:
    if found := TRUSTED_IDENTITY.fullmatch(trusted):
        issuer = found[2] or _GITHUB
        return [f"--certificate-identity={found[1]}", f"--certificate-oidc-issuer={issuer}"]
    return [f"--key={_key(trusted, '--trust')}", "--insecure-ignore-tlog", _NO_ROOTS]


def _key(typed: str, flag: str) -> str:
    """Return a key's file, or its address in cosign's form, such as env://NAME."""
    if re.match(r"[a-z0-9]+://", typed):
        return typed
    if not (path := user_path(typed)).is_file():
        identity = IDENTITY if flag == "--sign" else "identity=WORKFLOW[,issuer=URL]"
        raise InputError(
            "bad-key",
            f"{flag} names {printable(typed)[:200]}, which is not a file.",
            f"Give a key of `cosign generate-key-pair`, or {identity}.",
        )
    return str(path.absolute())


def require_cosign() -> None:
    found = re.search(r"GitVersion: +v?(\d+)", _run(["version"]).stdout)
    if found and int(found[1]) < 3:
        raise _no_cosign("is older than version 3")


def _no_cosign(state: str) -> MachineError:
    return MachineError(
        "no-cosign",
        f"Signing and verifying need cosign, which {state}.",
        "Install cosign 3 or later; conda-forge has it.",
    )


def _run(words: Sequence[str], **variables: str) -> subprocess.CompletedProcess[str]:
    # Standard input stays, for the key's password.
    try:
        return subprocess.run(
            ["cosign", *words],
            env=os.environ | variables,
            stdout=subprocess.PIPE,
            stderr=subprocess.STDOUT,
            text=True,
            errors="replace",
        )
    except FileNotFoundError:
        raise _no_cosign("is not installed") from None


def _failure(done: subprocess.CompletedProcess[str]) -> str:
    """Return cosign's last line if it failed, or raise if a server was to blame."""
    if not done.returncode:
        return ""
    line = done.stdout.strip().rpartition("\n")[2] or "no message"
    # The line itself can quote a signed address.
    if outage := _OUTAGE.search(line):
        raise MachineError(
            "registry-unavailable",
            f"cosign cannot reach the registry or a signing service ({outage[0]}).",
            "Try again later.",
        )
    return line


def _run_on(repository: Repository, digest: str, words: list[str]) -> str:
    connection = repository.connection
    plain = ["--allow-http-registry"] if connection.origin().startswith("http:") else []
    reference = f"{repository.address}@{digest}"
    return _failure(_run([*words, *plain, reference], SSL_CERT_FILE=connection.ca_file))


def _announce(repository: Repository, signer: str, action: str) -> None:
    needs_password = signer != IDENTITY and "COSIGN_PASSWORD" not in os.environ and os.isatty(0)
    repository.reporter.note(action + ("; type the key's password" if needs_password else ""))


def _signing_failed(reason: str) -> FailedError:
    return FailedError(
        "signing-failed",
        f"cosign could not sign, so nothing has been published: {reason}",
        "A key's password goes in COSIGN_PASSWORD. A workflow's identity needs the permission "
        "`id-token: write`.",
    )


def sign(repository: Repository, digest: str, signer: str) -> None:
    _announce(repository, signer, "Signing with cosign")
    if reason := _run_on(repository, digest, ["sign", "--yes", *signing_options(signer)]):
        raise _signing_failed(reason)


def public_side(repository: Repository, signer: str, trust: Sequence[str]) -> list[str]:
    """Return what verifies the signer's own signatures, in the form of --trust."""
    if signer == IDENTITY:
        # A called workflow signs under its own name, which no variable gives.
        running = workflow_url("WORKFLOW_REF")
        identities = list(filter(TRUSTED_IDENTITY.fullmatch, trust))
        return identities or ([f"identity={running}"] if running else [])
    _announce(repository, signer, "Reading the signing key")
    done = _run(["public-key", f"--key={_key(signer, '--sign')}"])
    if (found := PUBLIC_KEY.search(done.stdout)) is None:
        raise _signing_failed(_failure(done))
    key = f"{found[0]}\n".encode()
    path = repository.address.cache_folder / f".{hashlib.sha256(key).hexdigest()}.pub"
    write_atomic(path, key)
    return [str(path)]


def signatures(repository: Repository, digest: str) -> list[str]:
    """Return the references of possible signatures: cosign's tags, or else the referrers."""
    tag = digest.replace(":", "-")
    tags = list(filter(repository.digest_under, (tag, f"{tag}.sig")))
    return tags or [referrer.digest for referrer in repository.referrers(digest)]


def find_signer(
    repository: Repository, digest: str, trust: Sequence[str]
) -> tuple[str | None, dict[str, str]]:
    """Return which of ``trust`` has signed, or None with cosign's reason for each. An unsigned
    manifest gives no reasons, and an outage raises."""
    options = {trusted: _verifying_options(trusted) for trusted in trust}
    reasons: dict[str, str] = {}
    if not (references := signatures(repository, digest)):
        return None, reasons
    require_cosign()
    for is_last in (False, True):
        for trusted, words in options.items():
            if not (reason := _run_on(repository, digest, ["verify", *words])):
                return trusted, {}
            reasons[trusted] = reason
        if not is_last:
            # cosign reports a signature that it could not download as absent. This waits for the
            # registry to serve them all, or raises.
            for reference in references:
                _download(repository, reference)
    return None, reasons


def _download(repository: Repository, reference: str) -> None:
    manifest = repository.required_manifest(reference, "a signature")
    for part in manifest.manifests:
        _download(repository, part.digest)
    for blob in manifest.layers:
        repository.get_bytes(blob, "A signature")
