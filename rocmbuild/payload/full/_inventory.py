"""List the image's kernels, and the library routines that its framework imports."""

import glob
import mmap
import os
import re
import sysconfig
from collections import defaultdict
from pathlib import Path
from typing import Any, DefaultDict, Dict, Iterator, List, Set, Tuple

from . import _binaries


def _files(globs: List[str]) -> List[str]:
    site = glob.escape(sysconfig.get_path("platlib"))
    found = (glob.glob(pattern.replace("{site}", site), recursive=True) for pattern in globs)
    paths = {os.path.realpath(path) for matched in found for path in matched}
    return sorted(path for path in paths if os.path.isfile(path) and os.path.getsize(path))


def _contents(paths: List[str]) -> Iterator[mmap.mmap]:
    for path in paths:
        with open(path, "rb") as file, mmap.mmap(file.fileno(), 0, prot=mmap.PROT_READ) as content:
            yield content


class Inventory:
    """Holds what check.yaml's ``kernels`` and ``routines`` find in this image, by library."""

    def __init__(self, gfx: str, kernels: Dict[str, Any], routines: Dict[str, Any]) -> None:
        self.templates: Dict[str, Set[str]] = {}
        # By what the software GPU writes at a launch: the libraries and templates that it can be.
        self.identities: DefaultDict[str, Set[Tuple[str, str]]] = defaultdict(set)
        for name, library in {**kernels, **routines["libraries"]}.items():
            self._add_kernels(name, library, gfx)
        self.callers = _files(routines["callers"])
        exported = {
            name: {
                routine
                for content in _contents(_files(library["files"]))
                for routine in _binaries.exported_routines(content)
            }
            for name, library in routines["libraries"].items()
        }
        every = {routine for names in exported.values() for routine in names}
        self.named: Set[str] = set()
        for content in _contents(self.callers):
            self.named |= _binaries.named_routines(content, every)
        self.imported = {name: names & self.named for name, names in exported.items()}

    def _add_kernels(self, name: str, library: Dict[str, Any], gfx: str) -> None:
        self.templates[name] = set()
        for content in _contents(_files(library["files"])):
            for offset, symbol in _binaries.kernels(content, gfx):
                template = _binaries.template_of(symbol)
                if re.search(library["only"], template):
                    template = re.sub(library["strip"], "", template)
                    self.templates[name].add(template)
                    self.identities[f"{offset} {symbol}"].add((name, template))

    def summary(self) -> Dict[str, Dict[str, List[str]]]:
        return {"templates": _sorted(self.templates), "imported": _sorted(self.imported)}

    def call_list(self) -> bytes:
        """Return the file in which the software GPU marks the routines that are called."""
        lines = ["", *self.callers, *(f"-{name}" for name in sorted(self.named)), ""]
        return "\n".join(lines).encode()

    def launched(self, launches: Path) -> Dict[str, List[str]]:
        """Return the templates in the software GPU's list of launches."""
        found: DefaultDict[str, Set[str]] = defaultdict(set)
        with launches.open(errors="replace") as lines:
            for identity in set(lines):
                for library, template in self.identities.get(identity.rstrip("\n"), ()):
                    found[library].add(template)
        return _sorted(found)


def _sorted(names: Dict[str, Set[str]]) -> Dict[str, List[str]]:
    return {library: sorted(found) for library, found in names.items()}
