"""Searches what is about to be published, or written for others to read, for secrets."""

from collections.abc import Iterable, Mapping
from pathlib import Path

import msgspec

from rocmbuild._leaks import in_artifact
from rocmbuild._secrets import Secrets
from rocmbuild.errors import FailedError
from rocmbuild.records import Record


def addresses_in(record: Record) -> list[str]:
    """Return the build's addresses that may hold a token."""
    sources = (value for facts in record.sources.values() for value in facts.values())
    return [*record.lock.mirrors.values(), *(url for url in sources if "?" in url or "@" in url)]


def require_no_secret(
    secrets: Secrets, texts: Mapping[str, bytes], files: Iterable[Path] = ()
) -> None:
    """Raise ``secret-leaked`` if any of the named texts, wheels or archives holds a secret."""
    if not (patterns := secrets.search_patterns()):
        return
    in_json = {msgspec.json.encode(text.decode(errors="replace"))[1:-1] for text in patterns}
    spellings = patterns | in_json
    places = [name for name, text in texts.items() if any(word in text for word in spellings)]
    places += [place for path in files for place in in_artifact(path, patterns)]
    if places:
        listed = secrets.redact("".join(f"\n  {place}" for place in places[:8]))
        raise FailedError(
            "secret-leaked",
            f"A password or token of a mirror, a proxy or the registry is in:{listed}",
            "That has not been written or sent. Fix what puts it there, and build again.",
        )
