"""Writes into folders that users write in too, and replaces only what rocmbuild put there."""

import hashlib
import os
from collections.abc import Callable, Iterable, Mapping
from contextlib import ExitStack
from itertools import count
from pathlib import Path

import msgspec

from rocmbuild._files import atomic_path, remove_partial_files, sha256_of, write_atomic
from rocmbuild._paths import state_dir
from rocmbuild._reporter import Reporter
from rocmbuild.errors import InputError
from rocmbuild.records import Artifact

# For each file that rocmbuild wrote, the SHA-256 of what it may hold: two while it is being
# replaced, and none where only its name was noted.
Checksums = dict[str, tuple[str, ...]]
Fetch = Callable[[Artifact, Path], None]


class Update:
    """The files to put in ``folder``, by relative name. Making one changes nothing, and raises if
    a file of the user's is in the way."""

    def __init__(
        self,
        folder: Path,
        written: Checksums,
        downloads: Mapping[str, Artifact],
        texts: Mapping[str, bytes],
    ) -> None:
        self._folder, self._written = folder, written
        self._downloads, self._texts = downloads, texts
        wanted = {name: artifact.sha256 for name, artifact in downloads.items()}
        wanted |= {name: hashlib.sha256(text).hexdigest() for name, text in texts.items()}
        self.checksums: Checksums = {name: (checksum,) for name, checksum in wanted.items()}
        self._present = {
            name: self._checksum_of(name) for name in wanted if os.path.lexists(folder / name)
        }
        self._pending = [name for name in wanted if self._present.get(name) != wanted[name]]
        for name in self._pending:
            if name in self._present and not self._may_replace(name):
                raise foreign_file(folder / name, changed=name in written)

    @property
    def claimed(self) -> Checksums:
        """To be noted before ``apply``, so that the next run also knows what a killed one left."""
        earlier = {name: (self._present[name],) for name in self._present if self._is_own(name)}
        return self._written | {
            name: tuple(dict.fromkeys((*earlier.get(name, ()), *checksums)))
            for name, checksums in self.checksums.items()
        }

    def apply(self, fetch: Fetch, reporter: Reporter) -> None:
        """No file is replaced until all downloads have arrived, and texts come last."""
        for parent in {(self._folder / name).parent for name in self.checksums}:
            remove_partial_files(parent)
        downloads = [name for name in self._pending if name in self._downloads]
        with ExitStack() as replacements:
            for name in downloads:
                path = self._folder / name
                if name in self._present:
                    path = replacements.enter_context(atomic_path(path))
                fetch(self._downloads[name], path)
            for name in downloads:
                if name in self._present and not self._is_own(name):
                    _set_aside(self._folder / name, reporter)
        for name in self._pending:
            if name in self._texts:
                write_atomic(self._folder / name, self._texts[name])

    def remove_others(self, names: Iterable[str], reporter: Reporter) -> None:
        """Remove those of ``names`` that an earlier run wrote and this one does not."""
        for name in set(names) & set(self._written) - set(self.checksums):
            path = self._folder / name
            if os.path.lexists(path):
                self._present[name] = self._checksum_of(name)
                if not self._is_own(name):
                    reporter.note(f"{path} has been changed, so it stays.")
                    continue
                path.unlink()
            remove_partial_files(path.parent)
            for parent in (self._folder / one for one in Path(name).parents[:-1]):
                if parent.is_dir() and not parent.is_symlink() and not any(parent.iterdir()):
                    parent.rmdir()

    def _checksum_of(self, name: str) -> str:
        path = self._folder / name
        return sha256_of(path) if path.is_file() else ""

    def _is_plain_file(self, name: str) -> bool:
        return bool(self._present[name]) and not (self._folder / name).is_symlink()

    def _is_own(self, name: str) -> bool:
        if name not in self._written or not self._is_plain_file(name):
            return False
        return not self._written[name] or self._present[name] in self._written[name]

    def _may_replace(self, name: str) -> bool:
        """A download that has changed is probably damaged. It is kept under another name."""
        was_downloaded = name in self._written and name in self._downloads
        return self._is_own(name) or (was_downloaded and self._is_plain_file(name))


def foreign_file(path: Path, changed: bool = False) -> InputError:
    what = "has been changed since rocmbuild wrote it" if changed else "is not rocmbuild's"
    return InputError(
        "foreign-folder",
        f"{path} {what}, and would be replaced.",
        "Move it away, or name another folder.",
    )


def _set_aside(path: Path, reporter: Reporter) -> None:
    names = (path.with_name(f"{path.name}.changed-{number}") for number in count(1))
    aside = next(name for name in names if not os.path.lexists(name))
    path.rename(aside)
    reporter.note(f"warning: {path} had been changed or damaged; that copy is now {aside.name}.")


def folder_key(folder: Path) -> str:
    """The same however the folder is spelled."""
    return hashlib.sha256(os.fsencode(folder.resolve())).hexdigest()[:32]


def noted_checksums(folder: Path) -> Checksums:
    """What this machine wrote to a folder that holds no list of its own."""
    try:
        return msgspec.json.decode(_ledger(folder).read_bytes(), type=Checksums)
    # Without the list more files count as the user's, so nothing can be lost.
    except (OSError, msgspec.DecodeError):
        return {}


def note_checksums(folder: Path, checksums: Checksums) -> None:
    write_atomic(_ledger(folder), msgspec.json.encode(checksums))


def with_artifacts(
    checksums: Checksums, artifacts: Iterable[Artifact], under: str = ""
) -> Checksums:
    known = dict(checksums)
    for artifact in artifacts:
        name = under + artifact.name
        known[name] = (*known.get(name, ()), artifact.sha256)
    return known


def _ledger(folder: Path) -> Path:
    return state_dir() / "written" / f"{folder_key(folder)}.json"
