"""Read and write offline.json, and the files that it names by their checksums."""

import hashlib
import os
import re
from collections.abc import Iterable, Iterator
from contextlib import contextmanager
from itertools import filterfalse
from pathlib import Path
from typing import Literal

import msgspec

from rocmbuild._files import (
    PARTIAL_NAME,
    lock_folder_shared,
    remove_partial_files,
    sha256_of,
    try_lock_folder,
    write_atomic,
)
from rocmbuild._outputs import Checksums, Update, foreign_file
from rocmbuild._reporter import Reporter
from rocmbuild.errors import InputError
from rocmbuild.plan import Plan
from rocmbuild.records import Lock, encode_json

_LIST = "offline.json"
_CHECKSUM = re.compile(r"[0-9a-f]{64}")
_FETCH_AGAIN = "Copy the folder again, or make it anew with `rocmbuild fetch`."


class Answer(msgspec.Struct, frozen=True, kw_only=True):
    """Holds a server's response. ``url`` is for people; an answer is found by its request's key."""

    url: str
    status: int
    headers: dict[str, str]
    sha256: str


class FetchManifest(msgspec.Struct, frozen=True, kw_only=True):
    """Describes a fetched folder. ``base_image`` is the checksum of the saved image.
    ``software_gpu`` has that of the compiled library, under the digest of its source."""

    format: Literal[1] = 1
    rocmbuild: str
    plan: Plan
    lock: Lock
    rehearsal: bool = False
    base_image: str
    software_gpu: dict[str, str] = {}
    answers: dict[str, Answer]

    @property
    def checksums(self) -> set[str]:
        bodies = (answer.sha256 for answer in self.answers.values())
        return {self.base_image, *self.software_gpu.values(), *bodies}


class OfflineFolder:
    def __init__(self, path: Path) -> None:
        self.path = path
        self._files = path / "files"

    def file(self, sha256: str) -> Path:
        return self._files / Path(sha256).name

    def read(self) -> FetchManifest:
        """Return the manifest, or raise unless every file is there and intact."""
        contents = self._read_list()
        for sha256 in sorted(contents.checksums):
            file = self.file(sha256)
            if not file.is_file() or sha256_of(file) != sha256:
                state = "damaged" if file.exists() else "missing"
                raise InputError("bad-offline", f"{file} is {state}.", _FETCH_AGAIN)
        return contents

    def _read_list(self) -> FetchManifest:
        try:
            return msgspec.json.decode((self.path / _LIST).read_bytes(), type=FetchManifest)
        except (FileNotFoundError, NotADirectoryError) as error:
            raise InputError(
                "bad-offline",
                f"{self.path} has no {_LIST}, so no `rocmbuild fetch` has finished there.",
                "Give the folder that was its --out.",
            ) from error
        except (ValueError, msgspec.DecodeError) as error:
            raise InputError(
                "bad-offline",
                f"This rocmbuild cannot read {self.path / _LIST}: {error}.",
                f"Upgrade rocmbuild if a newer one wrote it. {_FETCH_AGAIN}",
            ) from error

    @contextmanager
    def in_use(self) -> Iterator[None]:
        """Keep any other fetch from removing files."""
        with lock_folder_shared(self._files, attempts=200):
            yield

    @contextmanager
    def filling(self) -> Iterator[None]:
        """Let the block add files, and then drop those that the manifest does not name.

        Raise first if the folder holds a user's files and no manifest.
        """
        if (self.path / _LIST).exists():
            self._read_list()
        elif self.path.exists():
            found = self.path.rglob("*") if self.path.is_dir() else [self.path]
            if foreign := next(filterfalse(self._is_own, found), None):
                raise foreign_file(foreign, "bad-out")
        self._files.mkdir(parents=True, exist_ok=True)
        try:
            with self.in_use():
                yield
        finally:
            self._remove_unused()

    def _is_own(self, path: Path) -> bool:
        is_content = path.parent == self._files and _CHECKSUM.fullmatch(path.name)
        return bool(path == self._files or is_content or PARTIAL_NAME.fullmatch(path.name))

    def _remove_unused(self) -> None:
        """Remove unneeded files, unless another run uses the folder: the last to end does it."""
        remove_partial_files(self._files)
        with try_lock_folder(self._files) as idle:
            needed = self._read_list().checksums if (self.path / _LIST).exists() else set()
            names = set(filter(_CHECKSUM.fullmatch, os.listdir(self._files))) if idle else set()
            unused: Checksums = {name: (name,) for name in names - needed}
            Update(self._files, unused, {}).remove(unused, Reporter())

    def add(self, blocks: Iterable[bytes]) -> str:
        """Store a file, and return its checksum."""
        digest = hashlib.sha256()
        scratch = self._files / f".{os.urandom(6).hex()}.partial"
        try:
            with scratch.open("wb") as file:
                for block in blocks:
                    digest.update(block)
                    file.write(block)
            scratch.replace(self.file(digest.hexdigest()))
        finally:
            scratch.unlink(missing_ok=True)
        return digest.hexdigest()

    def finish(self, contents: FetchManifest) -> int:
        """Put the manifest in place, and return the size of its files in bytes."""
        write_atomic(self.path / _LIST, encode_json(contents))
        return sum(self.file(sha256).stat().st_size for sha256 in contents.checksums)
