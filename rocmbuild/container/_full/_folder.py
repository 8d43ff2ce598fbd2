"""Keeps a run's results in a folder, so that the next run can go on where it ended."""

import contextlib
import os
import secrets
import shutil
from collections.abc import Iterator
from dataclasses import dataclass
from pathlib import Path
from typing import Literal, TypeVar

import msgspec

from rocmbuild._files import lock_folder_shared, remove_path, try_lock_folder
from rocmbuild._paths import cache_dir
from rocmbuild.container._options import real_user
from rocmbuild.errors import MachineError

T = TypeVar("T")
_IMAGES_KEPT = 12
_PARTIAL_RUNS_KEPT = 10
_PARTIAL = "partial-"


class Outcome(msgspec.Struct, frozen=True, kw_only=True):
    """Holds a line of results.jsonl. Only a case that compared and passed has ``kernels``."""

    name: str
    outcome: Literal["passed", "failed", "inconclusive", "skipped"]
    message: str = ""
    seconds: float = 0
    kernels: dict[str, list[str]] = {}
    routines: list[str] = []


class Inventory(msgspec.Struct, frozen=True, kw_only=True):
    templates: dict[str, list[str]]
    imported: dict[str, list[str]]


class _Unfinished(msgspec.Struct, frozen=True, kw_only=True):
    conditions: str
    seed: int


@dataclass(frozen=True)
class RunFolder:
    """Names the files of one run. The ``cache`` beside it is that of all runs of the image."""

    path: Path

    @property
    def cache(self) -> Path:
        return self.path.parent / "cache"

    @property
    def results(self) -> Path:
        return self.path / "results.jsonl"

    def begin(self, cases: dict[Path, Path], conditions: str, fresh: bool, seed: int | None) -> int:
        """Keep what an unfinished run found under the same ``conditions``, and return the seed.

        Its failures stay, since a race could pass the next time. Inconclusive cases run again.
        """
        earlier = None if fresh else self._read("unfinished.json", _Unfinished)
        kept = []
        if earlier and earlier.conditions == conditions and seed in (None, earlier.seed):
            seed = earlier.seed
            kept = [line for line, found in self.lines() if found.outcome != "inconclusive"]
        seed = secrets.randbelow(1 << 32) if seed is None else seed
        for path in self.path.iterdir():
            if path != self.results:
                remove_path(path)
        self.results.write_bytes(b"".join(kept))
        # A copy, so that the version is true of all cases even if they are edited meanwhile.
        for name, source in cases.items():
            (self.path / "cases" / name).parent.mkdir(parents=True, exist_ok=True)
            shutil.copy(source, self.path / "cases" / name)
        self.write("unfinished.json", _Unfinished(conditions=conditions, seed=seed))
        if os.getuid() == 0:
            user = real_user()
            for path in (self.path, self.cache, self.results):
                os.chown(path, user.uid, user.gid, follow_symlinks=False)
        return seed

    def finish(self) -> None:
        (self.path / "unfinished.json").unlink()

    def write(self, name: str, value: object) -> None:
        (self.path / name).write_bytes(msgspec.json.encode(value))

    def names(self) -> list[str] | None:
        """Return the names of all cases, once they are listed."""
        return self._read("names.json", list[str])

    def inventory(self) -> Inventory | None:
        return self._read("inventory.json", Inventory)

    def outcomes(self) -> list[Outcome]:
        return [outcome for _, outcome in self.lines()]

    def lines(self, offset: int = 0) -> Iterator[tuple[bytes, Outcome]]:
        """Yield the whole lines of results from this byte on."""
        with contextlib.suppress(FileNotFoundError), self.results.open("rb") as file:
            file.seek(offset)
            for line in file:
                with contextlib.suppress(ValueError):
                    if line.endswith(b"\n"):
                        yield line, msgspec.json.decode(line, type=Outcome)

    def _read(self, name: str, model: type[T]) -> T | None:
        with contextlib.suppress(FileNotFoundError, ValueError):
            return msgspec.json.decode((self.path / name).read_bytes(), type=model)
        return None


@contextlib.contextmanager
def run_folder(image_id: str, device: str | None) -> Iterator[RunFolder]:
    """Yield the folder of the image's run on a device, or without one a new folder."""
    root = cache_dir().absolute() / "full" / image_id.rpartition(":")[2][:12]
    folder = RunFolder(root / (device or f"{_PARTIAL}{secrets.token_hex(3)}"))
    try:
        root.parent.mkdir(mode=0o700, parents=True, exist_ok=True)
        for path in (folder.path, folder.cache):
            path.mkdir(parents=True, exist_ok=True)
        root.touch()
    except OSError as error:
        raise MachineError(
            "no-disk",
            f"Cannot keep the full check's results in {root}: {error}",
            "ROCMBUILD_CACHE_DIR moves the folder.",
        ) from error
    with lock_folder_shared(root), try_lock_folder(folder.path) as idle:
        if not idle:
            raise MachineError(
                "already-running",
                "This image's full check is already running on this device.",
                "Wait for it to end.",
            )
        _remove_oldest(list(root.parent.iterdir()), _IMAGES_KEPT)
        _remove_oldest(list(root.glob(f"{_PARTIAL}*")), _PARTIAL_RUNS_KEPT)
        yield folder


def _remove_oldest(folders: list[Path], kept: int) -> None:
    with contextlib.suppress(FileNotFoundError):
        for folder in sorted(folders, key=os.path.getmtime)[:-kept]:
            with try_lock_folder(folder) as idle:
                if idle:
                    remove_path(folder)
