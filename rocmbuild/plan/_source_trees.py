"""Decide which files of a local folder are source, and hash them."""

import hashlib
import os
import re
import shutil
import subprocess
from collections.abc import Iterator, Sequence
from fnmatch import fnmatchcase
from pathlib import Path

from rocmbuild._files import sha256_of

_RESULT_NAME = re.compile(r".+-rocm.+-(?:gfx|\d+targets).*")


def tree_entries(folder: Path, only: Sequence[str] = ()) -> Iterator[Path]:
    """Yield the files, links and folders of a source tree. Leave out what git ignores, an untracked
    dist/, the results of rocmbuild, and git's and Python's own data. With ``only``, yield just what
    those globs match."""
    tracked = _git_files(folder)
    skipped = set()
    # What the repository does not track at all, such as an unpacked release, is not subject to it.
    if tracked or (folder / ".git").exists():
        skipped = _ignored(folder)
    if not any(path.is_relative_to(folder / "dist") for path in tracked):
        skipped.add(folder / "dist")
    for path in _walk(folder, skipped):
        if not only or any(fnmatchcase(str(path.relative_to(folder)), glob) for glob in only):
            yield path


def _walk(folder: Path, skipped: set[Path]) -> Iterator[Path]:
    for path in sorted(folder.iterdir()):
        if path in skipped or path.name in (".git", "__pycache__"):
            continue
        if path.is_symlink() or (path.is_file() and not _is_result(path)):
            yield path
        elif path.is_dir() and not _is_result(path) and not _is_output_folder(path):
            yield path
            is_repository = (path / ".git").exists()
            yield from _walk(path, _ignored(path) if is_repository else skipped)


def _is_result(path: Path) -> bool:
    if not _RESULT_NAME.fullmatch(path.name):
        return False
    return path.name.endswith(".failed.log") or any(
        os.path.isfile(path / name) for name in ("record.json", "build.log")
    )


def _is_output_folder(folder: Path) -> bool:
    children = list(folder.iterdir())
    return bool(children) and all(map(_is_result, children))


def _ignored(folder: Path) -> set[Path]:
    return _git_files(folder, "--others", "--ignored", "--exclude-standard", "--directory")


def _git_files(folder: Path, *options: str) -> set[Path]:
    """Return what ``git ls-files`` lists, which is nothing outside a repository."""
    if not shutil.which("git"):
        return set()
    command = ["git", "-c", "core.fsmonitor=", "ls-files", "-z", *options]
    listed = subprocess.run(command, cwd=folder, capture_output=True).stdout
    return {folder / os.fsdecode(name) for name in listed.split(b"\0") if name}


def content_hash(path: Path, only: Sequence[str] = ()) -> str:
    """Return the checksum of a file, or of a tree's files and links. Empty folders do not count,
    as in git."""
    if path.is_file():
        return sha256_of(path)
    digest = hashlib.sha256()
    for entry in tree_entries(path, only):
        if entry.is_symlink():
            content = f"link {os.readlink(entry)}"
        elif entry.is_file():
            content = f"{sha256_of(entry)} {bool(entry.stat().st_mode & 0o100)}"
        else:
            continue
        digest.update(os.fsencode(f"{entry.relative_to(path)}\0{content}\0"))
    return digest.hexdigest()
