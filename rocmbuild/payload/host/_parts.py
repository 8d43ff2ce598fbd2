"""List the fixed parts of the image's ROCm, and how a host is made to use each."""

import os
import subprocess
from pathlib import Path
from typing import Dict, List, NamedTuple, Optional

from ..image.changes import CHANGED, HELD
from ..image.library import REBUILT
from ..slim._elf import MAGIC, Elf


class Folder(NamedTuple):
    """A ROCm recipe's ``host_folders`` entry."""

    glob: str
    whole: str
    variable: str
    is_list: bool


class Parts(NamedTuple):
    """The fixed parts. Paths in texts are relative to the folder that will hold the ``files``."""

    # The ROCm that they belong to, in words.
    needs: str
    files: Dict[str, Path]
    # Each comes after those that it needs.
    libraries: List[str]
    # Variables that are set to a folder, that get folders put in front, and that get a default.
    folders: Dict[str, str]
    search_paths: Dict[str, List[str]]
    defaults: Dict[str, str]
    # Files that nothing can redirect, so that the host's own must be the fixed ones.
    in_place: List[str]


def fixed_parts(prefix: Path, folders: List[Folder], variables: List[str], needs: str) -> Parts:
    defaults = {name: os.environ[name] for name in variables if name in os.environ}
    parts = Parts(needs, {}, [], {}, {}, defaults, [])
    # Slimming may have dropped some.
    changed = [path for path in _listed(CHANGED) if path.is_file()]
    for folder in folders:
        _add_folder(parts, prefix, folder, changed)
    sonames = {path: _soname(path) for path in changed}
    # A wheel holds no links, so each library gets the name by which it is asked for.
    libraries = {path: path.with_name(soname) for path, soname in sonames.items() if soname}
    for path in sorted(libraries, key=_count_needed):
        parts.files[_inside(libraries[path])] = path
        parts.libraries.append(_inside(libraries[path]))
    if libraries:
        parents = {_inside(path.parent) for path in libraries}
        parts.search_paths["LD_LIBRARY_PATH"] = sorted(parents)
    # A rebuilt library finds its data beside itself, and only a compile reads headers.
    rebuilt = set(_listed(REBUILT))
    for path in changed:
        if path not in libraries and _inside(path) not in parts.files:
            parts.files[_inside(path)] = path
            if path not in rebuilt and "include" not in path.parts:
                parts.in_place.append(_inside(path))
    for package in _listed(HELD):
        licence = Path("/usr/share/doc", package, "copyright")
        if licence.is_file():
            parts.files[_inside(licence)] = licence
    return parts


def _add_folder(parts: Parts, prefix: Path, folder: Folder, changed: List[Path]) -> None:
    for place in prefix.glob(folder.glob):
        whole = place / folder.whole
        if not any(whole in path.parents for path in changed):
            continue
        parts.files.update((_inside(path), path) for path in whole.rglob("*") if path.is_file())
        if folder.is_list:
            parts.search_paths.setdefault(folder.variable, []).append(_inside(place))
        else:
            parts.folders[folder.variable] = _inside(place)


def _listed(listing: Path) -> List[Path]:
    lines = listing.read_bytes().splitlines() if listing.exists() else []
    return [Path(os.fsdecode(line)) for line in lines]


def _inside(path: Path) -> str:
    return str(path.relative_to("/"))


def _soname(path: Path) -> Optional[str]:
    with path.open("rb") as file:
        is_library = ".so" in path.suffixes and file.read(len(MAGIC)) == MAGIC
        return Elf(file.fileno()).soname() if is_library else None


def _count_needed(library: Path) -> int:
    """Count all that it loads, which is more than any of those loads."""
    return len(subprocess.check_output(["ldd", str(library)]).splitlines())
