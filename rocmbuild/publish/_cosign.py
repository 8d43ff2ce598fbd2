"""Signs and verifies a release's index, whose digest covers the image, the files and the record."""

import os
import re
import subprocess
from collections.abc import Sequence

from rocmbuild._paths import PACKAGE, user_path
from rocmbuild._text import printable
from rocmbuild.errors import FailedError, InputError, MachineError
from rocmbuild.publish._oci import Repository

IDENTITY = "identity"
SIGNATURE_TAG = r"sha256-[0-9a-f]{64}(\.sig)?"
_TRUSTED_IDENTITY = re.compile(r"identity=(\S+?)(?:,issuer=(\S+))?")
_NO_SERVICES = f"--signing-config={PACKAGE}/publish/sigstore/no-services.json"
_NO_ROOTS = f"--trusted-root={PACKAGE}/publish/sigstore/no-roots.json"
_GITHUB = "https://token.actions.githubusercontent.com"


def signing_options(signer: str) -> list[str]:
    """Return cosign's flags. A key's signature goes into no public log."""
    if signer == IDENTITY:
        return []
    return [f"--key={_key(signer, '--sign')}", _NO_SERVICES, _NO_ROOTS]


def _verifying_options(trusted: str) -> list[str]:
    if found := _TRUSTED_IDENTITY.fullmatch(trusted):
        issuer = found[2] or _GITHUB
        return [f"--certificate-identity={found[1]}", f"--certificate-oidc-issuer={issuer}"]
    return [f"--key={_key(trusted, '--trust')}", "--private-infrastructure", _NO_ROOTS]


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


def _run_on(repository: Repository, digest: str, words: list[str]) -> str:
    """Run cosign on a manifest, and return its last line if it failed."""
    connection = repository.connection
    plain = ["--allow-http-registry"] if connection.origin().startswith("http:") else []
    done = _run(
        [*words, *plain, f"{repository.address}@{digest}"], SSL_CERT_FILE=connection.ca_file
    )
    return (done.stdout.strip().rpartition("\n")[2] or "no message") if done.returncode else ""


def sign(repository: Repository, digest: str, signer: str) -> None:
    needs_password = signer != IDENTITY and "COSIGN_PASSWORD" not in os.environ and os.isatty(0)
    prompt = "; type the key's password" if needs_password else ""
    repository.reporter.note(f"Signing the release with cosign{prompt}")
    if why := _run_on(repository, digest, ["sign", "--yes", *signing_options(signer)]):
        raise FailedError(
            "signing-failed",
            f"cosign could not sign the release, so it has not been published: {why}",
            "A key's password goes in COSIGN_PASSWORD. A workflow's identity needs the permission "
            "`id-token: write`.",
        )


def signatures(repository: Repository, digest: str) -> list[str]:
    """Return the references of possible signatures: cosign's tags, or else the referrers."""
    tag = digest.replace(":", "-")
    tags = [name for name in (tag, f"{tag}.sig") if repository.digest_under(name)]
    return tags or [referrer.digest for referrer in repository.referrers(digest)]


def verify(repository: Repository, digest: str, name: str, trust: Sequence[str]) -> str | None:
    """Returns which of ``trust`` has signed. With none to trust, it only says how things stand."""
    options = {signer: _verifying_options(signer) for signer in trust}
    is_signed = bool(signatures(repository, digest))
    if not trust:
        state = "signed, but not verified: no signer is trusted here" if is_signed else "unsigned"
        repository.reporter.note(
            f"warning: {name} is {state}. It is as trustworthy as its registry."
        )
        return None
    reasons = []
    if is_signed:
        require_cosign()
        for trusted, words in options.items():
            if not (why := _run_on(repository, digest, ["verify", *words])):
                repository.reporter.note(f"Verified: it is signed by {trusted}")
                return trusted
            reasons.append(f"\n  {trusted}: {why}")
    raise FailedError(
        "untrusted",
        f"{name} is not signed by anyone that you trust:{''.join(reasons)}"
        if is_signed
        else f"{name} is unsigned, and you trust only signed releases.",
        "Nothing was taken from it. Ask its publisher; `--trust ''` pulls without verifying.",
    )
