"""Tell rocmbuild what a step found, or why it stopped."""

import hashlib
import json
import sys
from pathlib import Path
from typing import Dict, NoReturn


class FixError(Exception):
    """A change of a fix did not take effect. The text is the reason."""


def stop(cause: str, message: str) -> NoReturn:
    """End the step. ``cause`` is an id under build_errors in recipes/diagnoses.yaml."""
    sys.exit(f"rocmbuild-error: {cause}: {message}")


def write_facts(path: Path, facts: Dict[str, str]) -> None:
    path.parent.mkdir(parents=True, exist_ok=True)
    path.write_text(json.dumps(facts, sort_keys=True))


def sha256_of(path: Path) -> str:
    digest = hashlib.sha256()
    with path.open("rb") as file:
        for block in iter(lambda: file.read(1 << 20), b""):
            digest.update(block)
    return digest.hexdigest()
