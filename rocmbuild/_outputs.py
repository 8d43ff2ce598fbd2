"""Write into folders that users keep files in too.

A file is replaced or removed only if rocmbuild wrote it and it is unchanged, and never through a
link. What was written is listed in the folder, in the state folder, or by the caller.
"""

import hashlib
import os
import re
import shutil
from collections import defaultdict
from collections.abc import Callable, Iterable, Mapping
from contextlib import ExitStack, suppress
from dataclasses import dataclass
from functools import cache
from itertools import count, takewhile
from pathlib import Path
from typing import Literal

import msgspec

from rocmbuild._files import atomic_path, remove_partial_files, sha256_of, write_atomic
from rocmbuild._paths import state_dir
from rocmbuild._reporter import Reporter
from rocmbuild.errors import InputError

LIST_FILE = ".rocmbuild-files.json"
_FOLDER = "folder"

# For each relative name, what it may hold: a SHA-256, a link's target or "folder". While a file is
# being replaced, it has both its old and its new state.
Checksums = dict[str, tuple[str, ...]]


@dataclass(frozen=True)
class Entry:
    """A part of a build context: bytes, or a file, link or folder to copy without its contents."""

    content: bytes | Path
    executable: bool = False


@dataclass(frozen=True)
class Download:
    """A file that ``fetch`` puts at a path, unless it is there already."""

    sha256: str
    fetch: Callable[[Path], None]


Files = Mapping[str, bytes | Entry | Download]


class _FileList(msgspec.Struct, frozen=True):
    format: Literal[1] = 1
    files: Checksums = {}


class Update:
    """The ``files`` to put in a folder. Making one changes nothing, and raises ``error_id`` if a
    file of the user's is in the way."""

    def __init__(
        self, folder: Path, written: Checksums, files: Files, error_id: str = "foreign-folder"
    ) -> None:
        self._folder, self._written, self._files = folder, written, files
        self._found = cache(lambda name: _state(folder / name))
        self._blocking: list[str] = []
        self.checksums: Checksums = {name: (_state(file),) for name, file in files.items()}
        for name in files:
            if place := self._foreign_place(name):
                raise foreign_file(folder / place, error_id)

    @property
    def claimed(self) -> Checksums:
        """Return what to list before ``apply``, so that a killed run's files stay known."""
        replaced = {name: (self._found(name),) for name in self._files if self._is_own(name)}
        return self._written | merged(replaced, self.checksums)

    def apply(self, reporter: Reporter) -> None:
        """Write the files. None is replaced until all downloads have arrived."""
        if self._blocking:
            self.remove(self._blocking, reporter)
            self._found.cache_clear()
        for parent in {(self._folder / name).parent for name in self._files}:
            remove_partial_files(parent)
        changed = [name for name in self._files if self._found(name) not in self.checksums[name]]
        with ExitStack() as replacements:
            damaged = []
            for name in changed:
                if isinstance(file := self._files[name], Download):
                    path = self._folder / name
                    if self._found(name):
                        damaged += [] if self._is_own(name) else [path]
                        path = replacements.enter_context(atomic_path(path))
                    file.fetch(path)
            for path in damaged:
                _set_aside(path, reporter)
        for name, file in self._files.items():
            if isinstance(file, Entry):
                write_entries(self._folder, {name: file})
            elif isinstance(file, bytes) and self._found(name) not in self.checksums[name]:
                with atomic_path(self._folder / name, clean=False) as scratch:
                    scratch.write_bytes(file)

    def remove(self, names: Iterable[str], reporter: Reporter) -> None:
        """Remove those of ``names`` that rocmbuild wrote, with the folders that become empty."""
        # Children sort after their folder, and so go first.
        inside = sorted(filter(self._is_inside, names), reverse=True)
        for parent in {(self._folder / name).parent for name in inside}:
            remove_partial_files(parent)
        for name in inside:
            path = self._folder / name
            if self._found(name) and not self._is_own(name):
                reporter.note(f"{path} has been changed, so it stays.")
                continue
            places = [str(parent) for parent in Path(name).parents[:-1]]
            with suppress(NotADirectoryError):
                if self._found(name) == _FOLDER:
                    places.insert(0, name)
                else:
                    path.unlink(missing_ok=True)
            with suppress(OSError):
                for place in takewhile(lambda at: self.checksums.get(at) != (_FOLDER,), places):
                    (self._folder / place).rmdir()

    def _is_inside(self, name: str) -> bool:
        path = Path(name)
        if path.is_absolute() or ".." in path.parts or not path.parts:
            return False
        return not any((self._folder / parent).is_symlink() for parent in path.parents[:-1])

    def _is_own(self, name: str) -> bool:
        states = self._written.get(name, ())
        return bool(states) and self._is_inside(name) and self._found(name) in states

    def _foreign_place(self, name: str) -> str | None:
        places = [(str(parent), _FOLDER) for parent in reversed(Path(name).parents[:-1])]
        for place, wanted in (*places, (name, self.checksums[name][0])):
            path, found = self._folder / place, self._found(place)
            if found in ("", wanted):
                continue
            if _FOLDER in (found, wanted):
                inside = path.rglob("*") if found == _FOLDER else ()
                names = [place, *(str(inner.relative_to(self._folder)) for inner in inside)]
                self._blocking += names
                return None if all(map(self._is_own, names)) else place
            # A download that has changed is probably damaged, and is kept under another name.
            was_downloaded = name in self._written and isinstance(self._files[name], Download)
            if not self._is_own(name) and not (was_downloaded and _is_plain_file(path)):
                return name
        return None


def update_listed(folder: Path, entries: Mapping[str, Entry], unlisted: Iterable[str]) -> None:
    """Replace all that the folder's own list names, and the ``unlisted`` files, by ``entries``."""
    path = folder / LIST_FILE
    try:
        written = msgspec.json.decode(path.read_bytes(), type=_FileList).files
    except FileNotFoundError:
        written = current_checksums(folder, unlisted)
    except msgspec.DecodeError as error:
        raise InputError(
            "bad-out", f"{path} cannot be read: {error}.", "Choose a new or empty folder."
        ) from error

    def save(files: Checksums) -> None:
        content = msgspec.json.encode(_FileList(files=files), order="sorted")
        write_entries(folder, {LIST_FILE: Entry(content)})

    update = Update(folder, written, entries, "bad-out")
    remove_partial_files(folder)
    save(update.claimed)
    update.apply(Reporter())
    update.remove(written.keys() - entries.keys(), Reporter())
    save(update.checksums)


def update_tracked(
    folder: Path, files: Files, known: Checksums, unlisted: Iterable[str], reporter: Reporter
) -> None:
    """Add ``files`` to a folder whose list is in the state folder.

    Another machine may have filled it, so what is ``known`` to be rocmbuild's counts too, and so
    do the ``unlisted`` files where the list does not name them.
    """
    path, listed = _tracked(folder)
    update = Update(folder, merged(current_checksums(folder, unlisted) | listed, known), files)
    write_atomic(path, msgspec.json.encode(update.claimed))
    update.apply(reporter)


def remove_tracked(folder: Path, pattern: str, reporter: Reporter) -> None:
    """Remove what ``update_tracked`` wrote under names that match, unless it has changed."""
    listed = _tracked(folder)[1]
    Update(folder, listed, {}).remove(filter(re.compile(pattern).fullmatch, listed), reporter)


def _tracked(folder: Path) -> tuple[Path, Checksums]:
    """Return where the folder's list is kept, and what it says."""
    path = state_dir() / "written" / f"{folder_key(folder)}.json"
    try:
        return path, merged(msgspec.json.decode(path.read_bytes(), type=Checksums))
    except (OSError, msgspec.DecodeError):
        # Without the list more files count as the user's, so nothing can be lost.
        return path, {}


def write_entries(folder: Path, entries: Mapping[str, Entry]) -> None:
    """Write them without any check. Modes are part of BuildKit's cache keys, so they are fixed."""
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
        with atomic_path(path, clean=False) as scratch:
            if isinstance(content, Path) and content.is_symlink():
                scratch.symlink_to(os.readlink(content))
                continue
            if isinstance(content, Path):
                shutil.copyfile(content, scratch)
            else:
                scratch.write_bytes(content)
            scratch.chmod(0o755 if entry.executable else 0o644)


def current_checksums(folder: Path, names: Iterable[str]) -> Checksums:
    """Return the checksums of those that are plain files, to claim them as they are now."""
    return {name: (sha256_of(folder / name),) for name in names if _is_plain_file(folder / name)}


def merged(*lists: Mapping[str, Iterable[str]]) -> Checksums:
    """Return each name with the states that it has in any of the lists."""
    states: dict[str, dict[str, None]] = defaultdict(dict)
    for checksums in lists:
        for name, known in checksums.items():
            states[name] |= dict.fromkeys(known)
    return {name: tuple(known) for name, known in states.items() if known}


def folder_key(folder: Path) -> str:
    """Return a key that is the same however the folder is spelled."""
    return hashlib.sha256(os.fsencode(folder.resolve())).hexdigest()[:32]


def foreign_file(path: Path, error_id: str = "foreign-folder") -> InputError:
    return InputError(
        error_id,
        f"{path} is in the way: rocmbuild did not write it, or it has been changed since.",
        "Move or remove it, or choose another folder.",
    )


def _is_plain_file(path: Path) -> bool:
    return path.is_file() and not path.is_symlink()


def _state(content: bytes | Path | Entry | Download) -> str:
    if isinstance(content, Download):
        return content.sha256
    if isinstance(content, Entry):
        content = content.content
    if isinstance(content, bytes):
        return hashlib.sha256(content).hexdigest()
    if content.is_symlink():
        return f"link to {os.readlink(content)}"
    if content.is_file():
        return sha256_of(content)
    if content.is_dir():
        return _FOLDER
    return "special file" if content.exists() else ""


def _set_aside(path: Path, reporter: Reporter) -> None:
    names = (path.with_name(f"{path.name}.changed-{number}") for number in count(1))
    aside = next(name for name in names if not os.path.lexists(name))
    path.rename(aside)
    reporter.note(f"warning: {path} had been changed or damaged; that copy is now {aside.name}.")
