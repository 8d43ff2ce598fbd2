"""Keeps passwords and tokens out of the logs and results of a test."""

import os
import re
from collections.abc import Callable, Iterable

from rocmbuild._secrets import Secrets

_SECRET_NAME = re.compile(
    r"TOKEN(?![A-Z])|SECRET|PASS(WORD|WD|PHRASE)|CREDENTIAL|APIKEY|(^|_)(KEY|PASS|PAT|AUTH)(_|$)",
    re.IGNORECASE,
)
_SHORTEST = 6


def redactor(settings: Iterable[str] = ()) -> Callable[[str], str]:
    """Return a function that hides the secrets of the environment, the proxies and ``settings``,
    which are written as ``NAME=VALUE``."""
    variables = [*os.environ.items(), *(setting.partition("=")[::2] for setting in settings)]
    addresses = [word for _, value in variables for word in value.split() if "://" in word]
    secret = (value for name, value in variables if _SECRET_NAME.search(name))
    # Logs are redacted line by line, and a key may have many lines.
    lines = {line for value in secret for line in value.splitlines() if len(line) >= _SHORTEST}
    secrets = Secrets(addresses, lines)

    def redact(text: str) -> str:
        text = secrets.redact(text)
        # Secrets leaves plain words alone, which is right for searching an image, but not here.
        for line in sorted(lines, key=len, reverse=True):
            text = text.replace(line, "***")
        return text

    return redact
