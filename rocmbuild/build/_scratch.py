"""Give each run a private folder, and clean up after the runs that were killed."""

import os
from collections.abc import Iterator
from contextlib import ExitStack, contextmanager
from pathlib import Path

from rocmbuild import _engine
from rocmbuild._files import lock_folder_shared, remove_path, try_lock_folder
from rocmbuild._paths import cache_dir
from rocmbuild.errors import RocmbuildError

IMAGES = "rocmbuild/scratch"
_PREFIX = "run-"


def scratch_root(engine: _engine.EngineInfo) -> Path:
    # The client in Docker's snap can read no hidden folder, and has a /tmp of its own.
    if engine.is_snap and engine.is_local and not os.environ.get("ROCMBUILD_CACHE_DIR"):
        return Path.home() / "snap" / "docker" / "common" / "rocmbuild"
    return cache_dir().absolute() / "scratch"


def run_folders(engine: _engine.EngineInfo) -> list[Path]:
    """Return the folders of rocmbuild's runs. Others there may be a user's."""
    return list(scratch_root(engine).glob(_PREFIX + "[0-9a-f]" * 16))


def run_id(folder: Path) -> str:
    return folder.name.removeprefix(_PREFIX)


def image_name(folder: Path, stage: str) -> str:
    """Return a name for an image that goes when the folder does."""
    return f"{IMAGES}:{run_id(folder)}-{stage}"


@contextmanager
def scratch_folder(engine: _engine.EngineInfo) -> Iterator[Path]:
    remove_leftovers(engine)
    root = scratch_root(engine)
    root.mkdir(parents=True, exist_ok=True)
    folder = root / f"{_PREFIX}{os.urandom(8).hex()}"
    with ExitStack() as stack:
        # Until it is marked as in use, nobody may look for leftovers.
        with lock_folder_shared(root):
            folder.mkdir(mode=0o700)
            stack.enter_context(lock_folder_shared(folder))
        stack.callback(_remove, folder)
        yield folder


def remove_leftovers(engine: _engine.EngineInfo) -> None:
    root = scratch_root(engine)
    with try_lock_folder(root) as idle:
        folders = run_folders(engine) if idle else []
    for folder in folders:
        with try_lock_folder(folder) as idle:
            if idle:
                _remove(folder)


def _remove(folder: Path) -> None:
    """Remove a run's files and images. Without an engine, the empty folder stays as a reminder."""
    try:
        for name in _engine.image_sizes(image_name(folder, "*")):
            _engine.untag(name)
    except RocmbuildError:
        for path in folder.iterdir():
            remove_path(path)
    else:
        remove_path(folder)
