"""Reads a folder of results, and replaces it without ever leaving it half written."""

import os
import shutil
from collections.abc import Iterable
from pathlib import Path

from rocmbuild._files import remove_partial_files, sha256_of
from rocmbuild.records._record import (
    PROVENANCE_FILE,
    RECORD_FILE,
    SBOM_FILE,
    Record,
    read_record,
    relocate,
)
from rocmbuild.records._store import write_record_files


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
    return real, real.with_name(f".{real.name}.new"), real.with_name(f".{real.name}.old")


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
    """Finish or undo a swap, also one that was cut short. Files that the user added are kept."""
    folder, fresh, old = _places(folder)
    shutil.rmtree(fresh, ignore_errors=True)
    remove_partial_files(folder)
    remove_partial_files(folder.parent)
    if not old.is_dir():
        return
    if not folder.exists():
        old.rename(folder)
        return
    earlier = find_record(old)
    replaced = {file.name for file in earlier.artifacts} if earlier else set()
    # A pull's documents describe that build alone.
    replaced |= {SBOM_FILE, PROVENANCE_FILE} if earlier and earlier.log is None else set()
    for path in old.iterdir():
        if path.name not in replaced and not os.path.lexists(folder / path.name):
            path.rename(folder / path.name)
    shutil.rmtree(old)
