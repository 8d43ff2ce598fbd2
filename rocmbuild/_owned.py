"""Writes a set of files into a folder that users may keep files of their own in.

A list in the folder names what was written, with checksums, so only that is ever replaced or
removed, and only while it is unchanged.
"""

import hashlib
import os
import shutil
from collections.abc import Collection, Mapping
from contextlib import suppress
from dataclasses import dataclass
from pathlib import Path
from typing import Literal

import msgspec

from rocmbuild._files import atomic_path, sha256_of
from rocmbuild.errors import InputError

LIST_FILE = ".rocmbuild-files.json"
_FOLDER = "folder"


@dataclass(frozen=True)
class Entry:
    """``content`` is a file's bytes, or a file, link or folder to copy (without what it holds)."""

    content: bytes | Path
    executable: bool = False


class _Written(msgspec.Struct, frozen=True):
    """While files are being replaced, each has both its old and its new state."""

    format: Literal[1] = 1
    files: dict[str, list[str]] = {}


def write_entries(folder: Path, entries: Mapping[str, Entry]) -> None:
    """Modes are part of BuildKit's cache keys, so the umask does not decide them."""
    for name, entry in entries.items():
        path, content = folder / name, entry.content
        is_folder = isinstance(content, Path) and content.is_dir() and not content.is_symlink()
        innermost = Path(name) if is_folder else Path(name).parent
        for parent in reversed([innermost, *innermost.parents]):
            if parent.parts and not (folder / parent).is_dir():
                (folder / parent).mkdir(parents=True)
                (folder / parent).chmod(0o755)
        if is_folder:
            continue
        with atomic_path(path) as scratch:
            if isinstance(content, Path) and content.is_symlink():
                scratch.unlink(missing_ok=True)
                scratch.symlink_to(os.readlink(content))
                continue
            if isinstance(content, Path):
                shutil.copyfile(content, scratch)
            else:
                scratch.write_bytes(content)
            scratch.chmod(0o755 if entry.executable else 0o644)


def replace_own(folder: Path, entries: Mapping[str, Entry], unlisted: Collection[str] = ()) -> None:
    """Puts ``entries`` in place of what was written here before, or changes nothing and raises.
    ``unlisted`` names files that a rocmbuild which kept no list wrote."""
    written = _read_list(folder)
    written |= {name: [_state(folder / name)] for name in unlisted if name not in written}
    own = {name for name, states in written.items() if _is_unchanged(folder, name, states)}
    wanted = {name: [_state(entry.content)] for name, entry in entries.items()}
    for name, states in wanted.items():
        _require_free(folder, name, states[0], own)

    both = {name: [*written.get(name, ()), *wanted.get(name, ())] for name in {*own, *wanted}}
    _write_list(folder, both)
    # Children sort after their folder, and so go first.
    for name in sorted(own, reverse=True):
        if _state(folder / name) not in wanted.get(name, ()):
            _remove(folder, name)
    write_entries(folder, entries)
    _write_list(folder, wanted)


def _write_list(folder: Path, files: dict[str, list[str]]) -> None:
    content = msgspec.json.encode(_Written(files=files), order="sorted")
    write_entries(folder, {LIST_FILE: Entry(content)})


def _read_list(folder: Path) -> dict[str, list[str]]:
    path = folder / LIST_FILE
    try:
        return msgspec.json.decode(path.read_bytes(), type=_Written).files
    except FileNotFoundError:
        return {}
    except msgspec.DecodeError as error:
        raise InputError(
            "bad-out", f"{path} cannot be read: {error}.", "Choose a new or empty folder."
        ) from error


def _state(content: bytes | Path) -> str:
    if isinstance(content, bytes):
        return hashlib.sha256(content).hexdigest()
    if content.is_symlink():
        return f"link to {os.readlink(content)}"
    if content.is_file():
        return sha256_of(content)
    return _FOLDER if content.is_dir() else ""


def _is_unchanged(folder: Path, name: str, states: list[str]) -> bool:
    path = Path(name)
    if path.is_absolute() or ".." in path.parts or not path.parts:
        return False
    if any((folder / parent).is_symlink() for parent in path.parents[:-1]):
        return False
    return _state(folder / name) in filter(None, states)


def _require_free(folder: Path, name: str, state: str, own: Collection[str]) -> None:
    places = [(str(parent), _FOLDER) for parent in reversed(Path(name).parents[:-1])]
    for place, wanted in (*places, (name, state)):
        path = folder / place
        if not os.path.lexists(path) or _state(path) == wanted:
            continue
        inside = path.rglob("*") if _state(path) == _FOLDER else ()
        if place in own and all(str(one.relative_to(folder)) in own for one in inside):
            return
        raise InputError(
            "bad-out",
            f"{path} is in the way: rocmbuild did not write it, or it has been changed since.",
            "Move or remove it, or choose another folder. Nothing was changed.",
        )


def _remove(folder: Path, name: str) -> None:
    """With the folders that this leaves empty."""
    places = Path(name).parents[:-1]
    if _state(folder / name) == _FOLDER:
        places = (Path(name), *places)
    else:
        (folder / name).unlink(missing_ok=True)
    with suppress(OSError):
        for place in places:
            (folder / place).rmdir()
