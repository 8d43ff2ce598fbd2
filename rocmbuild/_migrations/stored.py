"""Converts the records, releases, sites, contexts and images of earlier releases.

0.1.0 and 0.2.0 both wrote the version 0.1.0, so an old file is known by the key that it lacks.
Values are parsed JSON that has not been checked yet; one of the wrong shape is left to the model.
"""

import re
from collections.abc import Callable, Collection, Iterator, Mapping
from contextlib import suppress
from pathlib import Path
from typing import Any

from rocmbuild import _labels
from rocmbuild._files import sha256_of
from rocmbuild._paths import PACKAGE

_WRONG_SHAPE = (AttributeError, KeyError, TypeError)


def record(value: Any) -> Any:
    """Add to a record's plan what 0.1.0 did not state."""
    with suppress(*_WRONG_SHAPE):
        _upgrade_plan(value["plan"], lambda: value)
    return value


def release(value: Any, read_record: Callable[[], Any]) -> Any:
    """Do the same for a release. Only a custom one of 0.1.0 has its record read."""
    with suppress(*_WRONG_SHAPE):
        _upgrade_plan(value["plan"], read_record)
    return value


def _upgrade_plan(plan: Any, read_record: Callable[[], Any]) -> None:
    # 0.1.0 had one digest, and kept its locks under that.
    plan["compile_digest"] = plan.get("compile_digest") or plan["digest"]
    if plan.get("replaced_sources") is None:
        sources = read_record().get("sources", {}) if plan.get("custom") else {}
        plan["replaced_sources"] = [
            name for name, facts in sources.items() if not facts.keys() & {"url", "file", "git"}
        ]


def site(value: Any, folder: Path) -> Any:
    """Add the checksums of a site's files. 0.1.0 stated those of its wheels, but not its pages."""
    with suppress(*_WRONG_SHAPE):
        listed = value.get("checksums") or dict.fromkeys([*value["files"], "index.html"])
        stated = {
            f"wheels/{file['name']}": file["sha256"]
            for entry in value["releases"]
            for file in (*entry["wheels"], *entry["libraries"])
        }
        for name in [name for name in listed if not listed[name]]:
            if name in stated:
                listed[name] = [stated[name]]
            else:
                listed[name] = [sha256_of(folder / name)] if (folder / name).is_file() else []
        value["checksums"] = listed
    return value


def context_files(folder: Path, wanted: Collection[str]) -> Iterator[str]:
    """Yield the files of a context that 0.1.0 rendered. It kept no list but its Dockerfile."""
    dockerfile = folder / "Dockerfile"
    text = dockerfile.read_text(errors="replace") if dockerfile.is_file() else ""
    if "rendered by rocmbuild" not in text[:400]:
        return
    yield from ("Dockerfile", "rocmbuild-smoke")
    copied = r"(?:source=|COPY )((?:payload|fixes|files|local)/[^,\s]*[^,\s/])"
    for path in re.findall(copied, text):
        yield path
        yield from (name for name in wanted if name.startswith(f"{path}/"))
        yield from (str(file.relative_to(PACKAGE)) for file in (PACKAGE / path).rglob("*"))


def has_outdated_smoke_test(labels: Mapping[str, str]) -> bool:
    """Tell whether an image's own smoke test misses faults that the present one finds."""
    number = labels.get(_labels.SMOKE_FORMAT, "")
    is_older = not number.isdecimal() or int(number) < _labels.NEWEST_SMOKE_FORMAT
    return _labels.FRAMEWORK in labels and is_older
