"""List the files under the roots, and open and replace them."""

import os
import shutil
import stat
from contextlib import contextmanager, suppress
from typing import Dict, Iterator, Optional, Sequence

from . import _elf
from ._elf import Elf

_UNFINISHED = ".rocmbuild-slim"

Tree = Dict[str, os.stat_result]


def scan(roots: Sequence[str]) -> Tree:
    """Return every file, link and folder below the roots, by real path. Links are not followed."""
    tree: Tree = {}
    pending = [os.path.realpath(root) for root in roots]
    while pending:
        with os.scandir(pending.pop()) as entries:
            for entry in entries:
                if entry.name == _UNFINISHED:
                    os.unlink(entry.path)  # Left by a run that was killed.
                elif entry.path not in tree:
                    tree[entry.path] = entry.stat(follow_symlinks=False)
                    if entry.is_dir(follow_symlinks=False):
                        pending.append(entry.path)
    return dict(sorted(tree.items()))


@contextmanager
def open_elf(path: str) -> Iterator[Optional[Elf]]:
    """Yield the regular file as ELF, or None if it is something else."""
    with open(path, "rb", buffering=0) as file:
        yield Elf(file.fileno()) if file.read(len(_elf.MAGIC)) == _elf.MAGIC else None


@contextmanager
def _renamed_over(path: str) -> Iterator[str]:
    # In the same folder, so that the rename is atomic and $ORIGIN means the same to the loader.
    unfinished = os.path.join(os.path.dirname(path), _UNFINISHED)
    try:
        yield unfinished
        os.replace(unfinished, path)
    finally:
        with suppress(FileNotFoundError):
            os.unlink(unfinished)


@contextmanager
def replacing(names: Sequence[str]) -> Iterator[str]:
    """Yield a path to write to. If the block ends well, it takes over all the names of one file."""
    was = os.stat(names[0])
    with _renamed_over(names[0]) as unfinished:
        yield unfinished
        os.chown(unfinished, was.st_uid, was.st_gid)  # First, because it clears set-id bits.
        shutil.copystat(names[0], unfinished)
    for name in names[1:]:
        with _renamed_over(name) as unfinished:
            os.link(names[0], unfinished)


def size_of(tree: Tree) -> int:
    """Return the bytes in regular files, counting each once however many names it has."""
    files = (facts for facts in tree.values() if stat.S_ISREG(facts.st_mode))
    return sum({(facts.st_dev, facts.st_ino): facts.st_size for facts in files}.values())
