"""This machine's records and locks, kept in the state folder."""

import re
from collections.abc import Callable, Iterator
from pathlib import Path
from typing import TypeVar

import msgspec
from filelock import FileLock

from rocmbuild._files import write_whole
from rocmbuild._paths import state_dir
from rocmbuild.records._record import RECORD_FILE, SUMMARY_FILE, Lock, Record, encode, summary_of

T = TypeVar("T")


def _place(kind: str, key: str, ending: str = ".json") -> Path:
    path = state_dir() / kind / (re.sub(r"\W", "_", key.removeprefix("sha256:")) + ending)
    path.parent.mkdir(parents=True, exist_ok=True)
    return path


def _read(path: Path, model: type[T]) -> T | None:
    """A damaged file counts as none: the store only saves work."""
    try:
        return msgspec.json.decode(path.read_bytes(), type=model)
    except (OSError, ValueError, msgspec.DecodeError):
        return None


def exclusive(key: str) -> FileLock:
    """A lock between processes, which the system frees when its holder dies."""
    return FileLock(_place("running", key, ".lock"))


def remember(record: Record) -> None:
    write_whole(_place("records", record.image_id or record.plan.digest), encode(record))


def write_beside_results(record: Record, folder: Path) -> None:
    write_whole(folder / SUMMARY_FILE, encode(summary_of(record)))
    write_whole(folder / RECORD_FILE, encode(record))


def record_of_image(image_id: str) -> Record | None:
    return _read(_place("records", image_id), Record)


def local_records() -> Iterator[Record]:
    """Newest first."""
    found = (_read(path, Record) for path in (state_dir() / "records").glob("*.json"))
    yield from sorted(filter(None, found), key=lambda record: record.created, reverse=True)


def update_record(image_id: str, change: Callable[[Record], Record]) -> Record | None:
    """Change an image's record, and the copy beside its wheels if that is still of this image."""
    with exclusive(f"record-{image_id}"):
        if (record := record_of_image(image_id)) is None:
            return None
        record = change(record)
        remember(record)
        beside = _read(Path(record.folder, RECORD_FILE), Record)
        if beside is not None and beside.image_id == image_id:
            write_beside_results(record, Path(record.folder))
        return record


def stored_lock(key: str) -> Lock | None:
    return _read(_place("locks", key), Lock)


def store_lock(key: str, lock: Lock) -> None:
    write_whole(_place("locks", key), encode(lock))
