"""Check that every library that the real loader loads before slimming still loads after it."""

import os
import stat
from concurrent.futures import ThreadPoolExecutor
from contextlib import suppress
from typing import Iterable, Iterator, List, Optional, Sequence

from . import _elf
from ._checks import load_failure
from ._errors import CheckError, UnprovenError
from ._tree import Tree, open_elf


def libraries(tree: Tree) -> Iterator[str]:
    """Yield those with a soname. A plug-in has none, and loads only in its own program."""
    for path, facts in tree.items():
        if stat.S_ISREG(facts.st_mode) and ".so" in os.path.basename(path):
            with suppress(UnprovenError), open_elf(path) as elf:
                if elf and elf.header.machine == _elf.EM_X86_64 and _elf.DT_SONAME in elf.dynamic():
                    yield path


def _failures(paths: Sequence[str]) -> List[Optional[str]]:
    with ThreadPoolExecutor(min(4, os.cpu_count() or 1)) as pool:
        return list(pool.map(load_failure, paths))


def loadable(paths: Iterable[str]) -> List[str]:
    tried = list(paths)
    return [path for path, failure in zip(tried, _failures(tried)) if not failure]


def require_loading(paths: Sequence[str]) -> None:
    for path, failure in zip(paths, _failures(paths)):
        if failure:
            raise CheckError(f"{path} loaded before slimming, and no longer does: {failure}")
