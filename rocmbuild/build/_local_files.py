"""Choose which of the user's files pip gets to see while `extend` installs."""

from collections.abc import Iterable, Iterator
from contextlib import suppress
from fnmatch import fnmatchcase
from pathlib import Path

from packaging.utils import parse_sdist_filename, parse_wheel_filename
from packaging.version import Version

from rocmbuild._outputs import Entry
from rocmbuild.build._packages import rules
from rocmbuild.plan import tree_entries

_INDEX_FILES = (".whl", ".tar.gz", ".tgz", ".tar.bz2", ".tar.xz", ".zip", ".html", ".metadata")


def mounted(path: Path) -> Path:
    """Return where pip finds a file. All keep their places, so relative paths still hold."""
    return Path("/given/files", *path.parts[1:])


def entries_for(paths: Iterable[Path]) -> dict[str, Entry]:
    return {
        str(mounted(path)).lstrip("/"): Entry(path, bool(path.lstat().st_mode & 0o100))
        for path in paths
    }


def linked_entries_for(paths: Iterable[Path]) -> dict[str, Entry]:
    """Return entries that hold what the paths lead to, since a link's target is not copied."""
    return {str(mounted(path)).lstrip("/"): Entry(path.resolve()) for path in paths}


def project_files(folder: Path) -> Iterator[Path]:
    """Yield a project's sources, without its secrets and virtual environments."""
    skipped = set()
    for path in tree_entries(folder):
        is_private = any(fnmatchcase(path.name, pattern) for pattern in rules().private_files)
        if is_private or path.parent in skipped or (path / "pyvenv.cfg").exists():
            skipped.add(path)
        else:
            yield path


def index_files(folder: Path, recursive: bool) -> list[Path]:
    """Return the folder, and the archives and pages in it that pip can use."""
    found = folder.glob("**/*" if recursive else "*")
    return [folder, *sorted(path for path in found if path.name.endswith(_INDEX_FILES))]


def releases_in(paths: Iterable[Path], python: str) -> Iterator[tuple[str, Version]]:
    """Yield the name and version of each archive that this Python can install on Linux."""
    interpreters = ("py3", "cp" + python.replace(".", ""))
    for path in paths:
        with suppress(ValueError):
            if path.suffix != ".whl":
                yield parse_sdist_filename(path.name)
                continue
            name, version, _, tags = parse_wheel_filename(path.name)
            if any(
                (tag.interpreter in interpreters or tag.abi == "abi3")
                and (tag.platform == "any" or fnmatchcase(tag.platform, "*linux*x86_64"))
                for tag in tags
            ):
                yield name, version
