"""Keeps this machine's records and locks in the state folder."""

import logging
import os
import re
from collections.abc import Callable, Iterator
from functools import cache
from operator import attrgetter
from pathlib import Path
from typing import Literal, TypeVar

import msgspec
from filelock import FileLock

from rocmbuild._files import write_atomic
from rocmbuild._paths import state_dir
from rocmbuild._text import printable
from rocmbuild.errors import InputError
from rocmbuild.plan import Plan
from rocmbuild.records._full_results import without_lesser_passes
from rocmbuild.records._record import (
    RECORD_FILE,
    SUMMARY_FILE,
    Lock,
    Record,
    decode_file,
    encode_json,
    summary_of,
)
from rocmbuild.records._smoke import SmokeResult

T = TypeVar("T")


class Verdicts(msgspec.Struct, frozen=True, kw_only=True):
    """Holds the smoke results of an image without a record, such as one that `extend` made."""

    schema: Literal[1] = 1
    results: tuple[SmokeResult, ...] = ()


def _path(kind: str, key: str, ending: str = ".json") -> Path:
    path = state_dir() / kind / (re.sub(r"\W", "_", key.removeprefix("sha256:")) + ending)
    path.parent.mkdir(parents=True, exist_ok=True)
    return path


def _read(path: Path, model: type[T]) -> T | None:
    return decode_file(path, model) if os.path.lexists(path) else None


def process_lock(key: str) -> FileLock:
    """Return a lock between processes, which the system frees when its holder dies."""
    return FileLock(_path("running", key, ".lock"))


def save_record(record: Record) -> None:
    write_atomic(_path("records", record.image_id or record.plan.digest), encode_json(record))


def write_record_files(record: Record, folder: Path) -> None:
    write_atomic(folder / SUMMARY_FILE, encode_json(summary_of(record)))
    write_atomic(folder / RECORD_FILE, encode_json(record))


def record_for_image(image_id: str) -> Record | None:
    return _read(_path("records", image_id), Record)


def local_records() -> Iterator[Record]:
    """Yield the records, newest first. An unreadable one may be of any build, so only warn."""
    found = []
    for path in (state_dir() / "records").glob("*.json"):
        try:
            found.append(decode_file(path, Record))
        except InputError as error:
            _warn_once(printable(f"warning: {error.message} {error.remedy}"))
    yield from sorted(found, key=attrgetter("created"), reverse=True)


@cache
def _warn_once(text: str) -> None:
    logging.getLogger("rocmbuild").warning(text)


def update_record(image_id: str, change: Callable[[Record], Record]) -> Record | None:
    """Change an image's record, and the copy beside its wheels if that is still of this image."""
    with process_lock(f"record-{image_id}"):
        if (record := record_for_image(image_id)) is None:
            return None
        record = change(record)
        save_record(record)
        beside = _read(Path(record.folder, RECORD_FILE), Record)
        if beside is not None and beside.image_id == image_id:
            write_record_files(record, Path(record.folder))
        return record


def save_smoke_result(
    image_id: str, result: SmokeResult, add: Callable[[Record, SmokeResult], Record]
) -> None:
    """Keep a smoke test's result: in the image's record by ``add``, or else on its own."""
    if update_record(image_id, lambda record: add(record, result)) is None:
        with process_lock(f"record-{image_id}"):
            results = (*_unrecorded(image_id), result)
            write_atomic(_path("verdicts", image_id), encode_json(Verdicts(results=results)))


def _unrecorded(image_id: str) -> tuple[SmokeResult, ...]:
    return (_read(_path("verdicts", image_id), Verdicts) or Verdicts()).results


def known_results(image_id: str, *more: SmokeResult) -> list[SmokeResult]:
    """Return the results that this machine knows of an image, and ``more``, oldest first."""
    record = record_for_image(image_id)
    recorded = (*record.emulated_runs, *record.smoke) if record else ()
    results = dict.fromkeys((*_unrecorded(image_id), *recorded, *more))
    conclusive = (run for run in results if run.status != "inconclusive")
    return list(without_lesser_passes(sorted(conclusive, key=attrgetter("date"))))


def _lock_file(plan: Plan, rehearsal: bool) -> Path:
    """Key the lock by the compile's digest, so that an edit to the image keeps the layers."""
    return _path("locks", f"{plan.compile_digest}{'-rehearsal' if rehearsal else ''}")


def load_lock(plan: Plan, rehearsal: bool = False) -> Lock | None:
    return _read(_lock_file(plan, rehearsal), Lock)


def save_lock(plan: Plan, lock: Lock, rehearsal: bool = False) -> None:
    write_atomic(_lock_file(plan, rehearsal), encode_json(lock))
