"""Make this process use the fixed parts of ROCm beside this file, or refuse the import.

ROCm's own copies give wrong results on the GPUs that this wheel is for. rocmbuild put this package
in the wheel, and parts.json lists what it does.
"""

import ctypes
import filecmp
import json
import os
from pathlib import Path
from typing import Optional

_HERE = Path(__file__).resolve().parent
_PARTS = json.loads((_HERE / "parts.json").read_text("utf-8"))
_NAME = __name__[1 : -len("_rocm")]


def _loaded_file(soname: str) -> Optional[str]:
    try:
        library = ctypes.CDLL(soname, os.RTLD_NOLOAD)
    except OSError:
        return None
    # glibc's handle is a link_map, whose second word points to the file's name.
    return os.fsdecode(ctypes.cast(library._handle, ctypes.POINTER(ctypes.c_char_p))[1])


def _load(library: Path) -> None:
    """Load it by its path. Whatever asks for its soname later gets this copy."""
    other = _loaded_file(library.name)
    if other is None:
        try:
            ctypes.CDLL(str(library))
        except OSError as error:
            raise ImportError(
                f"{_NAME} cannot load its fixed {library.name}: {error}. It needs "
                f"{_PARTS['needs']}, with the packages that its INSTALL.txt names."
            ) from None
    elif not filecmp.cmp(other, str(library), shallow=False):
        raise ImportError(
            f"{_NAME} needs its own, fixed {library.name} to give right results, but this process "
            f"has already loaded {other}. Import {_NAME} before whatever loads that. Wheels of "
            "rocmbuild can share a process only if they hold the same fixes, for the same GPUs."
        )


def _require_in_place(name: str) -> None:
    own, fixed = Path("/", name), _HERE / name
    if own.exists() and not filecmp.cmp(str(own), str(fixed), shallow=False):
        raise ImportError(
            f"{_NAME} needs a fix to {own} to give right results. "
            f"As root, copy {fixed} over that file."
        )


def _set_variables() -> None:
    for name, value in _PARTS["defaults"].items():
        os.environ.setdefault(name, value)
    for name, folder in _PARTS["folders"].items():
        os.environ[name] = str(_HERE / folder)
    # These are for the programs that this one starts, such as hipcc.
    for name, folders in _PARTS["search_paths"].items():
        ours = [str(_HERE / folder) for folder in folders]
        others = [
            folder
            for folder in os.environ.get(name, "").split(":")
            if folder and folder not in ours
        ]
        os.environ[name] = ":".join(ours + others)


def _apply() -> None:
    for name in _PARTS["in_place"]:
        _require_in_place(name)
    _set_variables()
    for name in _PARTS["libraries"]:
        _load(_HERE / name)


_apply()
