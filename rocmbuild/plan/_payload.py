"""Find which files of the payload each program is made of, so that a step mounts no others."""

import ast
from functools import cache
from pathlib import Path

from rocmbuild._paths import PAYLOAD

# Every step needs the other scripts of bin/, so they are copied into the first stage.
MOUNTED_TOOLS = ("as-user", "cache-clang", "list-packages")
_BACKEND = "_backend_"


@cache
def base_tools() -> list[Path]:
    return [path for path in _files(PAYLOAD / "bin") if path.name not in MOUNTED_TOOLS]


@cache
def program_files(modules: str) -> list[Path]:
    """Return the files of ``slim`` or ``build.fix+build.diffs``, and those that they import. A
    module that is imported inside a function is optional, and must be named."""
    found: list[Path] = []
    for module in modules.split("+"):
        start = PAYLOAD.joinpath(*module.split("."))
        found += _files(start) if start.is_dir() else [start.with_suffix(".py")]
    for path in found:
        found += (other for other in _imports(path) if other not in found)
    return sorted(found)


@cache
def smoke_backends() -> list[str]:
    names = [path.stem.removeprefix(_BACKEND) for path in PAYLOAD.glob(f"smoke/{_BACKEND}*.py")]
    # _backend_NAME_part.py belongs to _backend_NAME.py.
    return sorted(name for name in names if name.partition("_")[0] == name)


@cache
def smoke_files(backend: str) -> list[Path]:
    """Return the smoke test without other frameworks' backends. With no backend, also without
    MNIST."""

    def is_wanted(path: Path) -> bool:
        if path.name.startswith(_BACKEND):
            return path.stem.removeprefix(_BACKEND).partition("_")[0] == backend
        return bool(backend) or path.suffix == ".py"

    return list(filter(is_wanted, _files(PAYLOAD / "smoke")))


def _files(folder: Path) -> list[Path]:
    return sorted(
        path
        for path in folder.rglob("[!.]*")
        if path.is_file()
        and path.parent.name != "__pycache__"
        and not path.name.endswith(("~", ".md", ".orig", ".rej"))
    )


@cache
def _imports(path: Path) -> list[Path]:
    candidates = []
    for node in ast.parse(path.read_bytes()).body if path.suffix == ".py" else ():
        if isinstance(node, ast.ImportFrom) and node.level:
            place = path.parents[node.level - 1].joinpath(*(node.module or "").split("."))
            candidates += [place, *(place / alias.name for alias in node.names)]
    return [file for place in candidates if (file := place.with_suffix(".py")).is_file()]
