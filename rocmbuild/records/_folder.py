"""Reads a folder of results, and replaces it without ever leaving it half written."""

import os
import shutil
from collections.abc import Iterable
from itertools import chain, count
from pathlib import Path

import msgspec

from rocmbuild._files import remove_partial_files, sha256_of
from rocmbuild._outputs import Checksums, current_checksums
from rocmbuild.records._record import (
    PROVENANCE_FILE,
    RECORD_FILE,
    SBOM_FILE,
    SUMMARY_FILE,
    Record,
    checksums_of,
    read_record,
    relocate,
)
from rocmbuild.records._store import write_record_files

_CHECKSUMS_FILE = ".rocmbuild-result.json"
_PULLED_DOCUMENTS = (SBOM_FILE, PROVENANCE_FILE)


def find_record(folder: Path) -> Record | None:
    """Return the folder's record, if it has one. Raise if that cannot be read."""
    path = folder / RECORD_FILE
    return read_record(path) if os.path.lexists(path) else None


def artifacts_intact(record: Record) -> bool:
    return all(
        os.path.isfile(file.path) and sha256_of(Path(file.path)) == file.sha256
        for file in record.artifacts
    )


def _places(folder: Path) -> tuple[Path, Path, Path]:
    """Return the folder's real path, and those of its new and old states beside it."""
    real = folder.resolve()
    return (
        real,
        real.with_name(f".{real.name}.rocmbuild-new"),
        real.with_name(f".{real.name}.rocmbuild-old"),
    )


def replace_result_folder(record: Record, files: Iterable[Path], folder: Path) -> Record:
    """Fill a folder beside ``folder`` and then swap the two, so that earlier results stay whole
    until the new ones are. The caller holds the lock on this name."""
    recover_result_folder(folder)
    find_record(folder)
    record = relocate(record, folder)
    folder, fresh, old = _places(folder)
    fresh.mkdir(parents=True)
    try:
        for path in files:
            shutil.copyfile(path, fresh / path.name)
        checksums = current_checksums(fresh, os.listdir(fresh))
        (fresh / _CHECKSUMS_FILE).write_bytes(msgspec.json.encode(checksums))
        write_record_files(record, fresh)
    except BaseException:
        shutil.rmtree(fresh, ignore_errors=True)
        raise
    if folder.exists():
        folder.rename(old)
    fresh.rename(folder)
    recover_result_folder(folder)
    return record


def recover_result_folder(folder: Path) -> None:
    """Finish or undo a swap, also one that was cut short. Keep the user's files and edits."""
    folder, fresh, old = _places(folder)
    shutil.rmtree(fresh, ignore_errors=True)
    remove_partial_files(folder)
    remove_partial_files(folder.parent)
    if not old.is_dir():
        return
    if not folder.exists():
        old.rename(folder)
        return
    own = _own_files(old)
    for path in old.iterdir():
        if path.name not in own:
            _keep(path, folder)
    for name in own:
        (old / name).unlink(missing_ok=True)
    old.rmdir()


def _own_files(folder: Path) -> list[str]:
    """Name the files that are still as rocmbuild wrote them, with the lists that show it last."""
    if (record := find_record(folder)) is None:
        return []
    try:
        written = msgspec.json.decode((folder / _CHECKSUMS_FILE).read_bytes(), type=Checksums)
    except (OSError, msgspec.DecodeError):
        # Earlier releases kept the checksums of artifacts alone.
        others = (Path(record.log).name, "Dockerfile") if record.log else _PULLED_DOCUMENTS
        written = current_checksums(folder, others) | checksums_of(record.artifacts)
    present = current_checksums(folder, set(written) & set(os.listdir(folder)))
    unchanged = [name for name, state in present.items() if state == written[name]]
    return [*unchanged, SUMMARY_FILE, _CHECKSUMS_FILE, RECORD_FILE]


def _keep(path: Path, folder: Path) -> None:
    """Move a user's file into ``folder``, as NAME.kept-1 if another file has its name there."""
    names = chain([path.name], (f"{path.name}.kept-{number}" for number in count(1)))
    path.rename(next(folder / name for name in names if not os.path.lexists(folder / name)))
