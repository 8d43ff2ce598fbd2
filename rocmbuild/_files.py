"""Provide atomic file operations and folder locks."""

import fcntl
import hashlib
import os
import re
import shutil
import time
from collections.abc import Iterator
from contextlib import AbstractContextManager, ExitStack, contextmanager, suppress
from pathlib import Path

PARTIAL_NAME = re.compile(r"\.[0-9a-f]{12}\.partial")


@contextmanager
def _locked(folder: Path, how: int, attempts: int) -> Iterator[bool]:
    """Lock the folder, and yield whether that worked. A lock ends with its process."""
    with ExitStack() as stack:
        held = False
        with suppress(OSError):
            descriptor = os.open(folder, os.O_RDONLY | os.O_DIRECTORY)
            stack.callback(os.close, descriptor)
            for attempt in range(attempts):
                time.sleep(attempt / 100)
                with suppress(BlockingIOError):
                    fcntl.flock(descriptor, how | fcntl.LOCK_NB)
                    held = True
                    break
        yield held


def lock_folder_shared(folder: Path, attempts: int = 8) -> AbstractContextManager[bool]:
    """Mark the folder as in use, without waiting long: under `flock FOLDER rocmbuild ...` the lock
    never comes."""
    return _locked(folder, fcntl.LOCK_SH, attempts)


def try_lock_folder(folder: Path) -> AbstractContextManager[bool]:
    """Yield whether no process has the folder in use."""
    return _locked(folder, fcntl.LOCK_EX, attempts=1)


def remove_partial_files(folder: Path) -> None:
    """Remove the files that ``atomic_path`` left there when its process was killed."""
    with try_lock_folder(folder) as idle, suppress(OSError):
        for name in filter(PARTIAL_NAME.fullmatch, os.listdir(folder) if idle else ()):
            (folder / name).unlink()


@contextmanager
def atomic_path(path: Path, clean: bool = True) -> Iterator[Path]:
    """Yield a scratch path that takes the place of ``path`` if the block ends without an error.

    A caller that writes many files cleans each folder once itself, since that lists the folder.
    """
    path.parent.mkdir(parents=True, exist_ok=True)
    if clean:
        remove_partial_files(path.parent)
    scratch = path.with_name(f".{os.urandom(6).hex()}.partial")
    with lock_folder_shared(path.parent):
        try:
            yield scratch
            os.replace(scratch, path)
        finally:
            scratch.unlink(missing_ok=True)


def write_atomic(path: Path, content: bytes) -> None:
    with atomic_path(path) as scratch:
        scratch.write_bytes(content)


def copy_atomic(source: Path, destination: Path) -> None:
    with atomic_path(destination) as scratch:
        shutil.copyfile(source, scratch)


def remove_path(path: Path) -> None:
    """Remove a file, a link or a whole folder."""
    if path.is_dir() and not path.is_symlink():
        shutil.rmtree(path, ignore_errors=True)
    else:
        path.unlink(missing_ok=True)


def sha256_of(path: Path) -> str:
    digest = hashlib.sha256()
    with path.open("rb") as file:
        while block := file.read(1 << 20):
            digest.update(block)
    return digest.hexdigest()
