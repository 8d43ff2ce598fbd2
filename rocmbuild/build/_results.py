"""Read what a build exported."""

import json
from collections.abc import Iterable
from pathlib import Path

from rocmbuild._files import sha256_of
from rocmbuild._secrets import Secrets
from rocmbuild.records import Artifact

LOG_FILE = "build.log"


def artifacts(paths: Iterable[Path]) -> tuple[Artifact, ...]:
    return tuple(
        Artifact(name=path.name, path=str(path), sha256=sha256_of(path), size=path.stat().st_size)
        for path in sorted(paths)
    )


def source_facts(facts: Path, secrets: Secrets) -> dict[str, dict[str, str]]:
    return {
        path.stem.removeprefix("source-"): {
            key: secrets.redact(value) for key, value in json.loads(path.read_text()).items()
        }
        for path in sorted(facts.glob("source-*.json"))
    }


def package_facts(facts: Path) -> dict[str, dict[str, str]]:
    return {
        path.stem.removeprefix("packages-"): {
            name: version
            for name, _, version in (line.partition(" ") for line in path.read_text().splitlines())
        }
        for path in sorted(facts.glob("packages-*.txt"))
    }
