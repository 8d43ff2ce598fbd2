"""Decides whose releases are taken from a registry."""

import os
from collections.abc import Sequence
from contextlib import suppress

from rocmbuild._config import load_config, trusted_signers
from rocmbuild.errors import FailedError, MachineError
from rocmbuild.publish import _cosign
from rocmbuild.publish._address import Address, parse_address
from rocmbuild.publish._oci import Repository


def policy_for(address: Address, given: Sequence[str] | None) -> tuple[list[str], bool]:
    """Return the trusted signers, and whether a release must be signed even if there are none.
    ``given`` is as --trust was typed, where an empty value accepts anything."""
    if given and "" in given:
        return list(filter(None, given)), False
    if not given and str(address) in map(str, map(parse_address, _allowed_unsigned())):
        return [], False
    signers = trusted_signers() if given is None else given
    return list(filter(str.strip, signers)), not address.is_loopback


def _allowed_unsigned() -> Sequence[str]:
    return os.environ.get("ROCMBUILD_ALLOW_UNSIGNED", "").split() or load_config().allow_unsigned


def verify(
    repository: Repository, digest: str, name: str, trust: Sequence[str], required: bool
) -> str | None:
    """Return which of ``trust`` has signed the release, or None where nobody has to."""
    address, note = repository.address.typed, repository.reporter.note
    opt_out = (
        f"To take this registry's releases unverified, put `allow_unsigned: [{address}]` in the "
        "config file, or give `pull` or `index` --trust ''."
    )
    if not trust and required:
        raise FailedError(
            "untrusted",
            f"{name} was not taken: a release from {address} must be signed, and you trust no "
            "signer yet.",
            "Get the publisher's public key or workflow identity, which its catalogue shows. Put "
            "`trust: [KEY.pub]` or `trust: [identity=WORKFLOW]` in the config file, or give `pull` "
            f"or `index` the same with --trust. {opt_out}",
        )
    if not trust:
        state = "not verified"
        with suppress(MachineError):
            is_signed = _cosign.signatures(repository, digest)
            state = "signed, but not verified" if is_signed else "unsigned"
        note(f"warning: {name} is {state}. It is as trustworthy as its registry.")
        return None
    signer, reasons = _cosign.find_signer(repository, digest, trust)
    if signer:
        note(f"Verified: it is signed by {signer}")
        return signer
    message = f"{name} is unsigned, and you trust only signed releases."
    if reasons:
        lines = "".join(f"\n  {trusted}: {reason}" for trusted, reason in reasons.items())
        message = f"{name} is not signed by anyone that you trust:{lines}"
    raise FailedError(
        "untrusted", message, f"Nothing was taken from it. Ask its publisher. {opt_out}"
    )
