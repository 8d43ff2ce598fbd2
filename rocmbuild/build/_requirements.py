"""A user's requirements, as pip is to get them inside an image."""

import re
from collections.abc import Collection, Iterator
from pathlib import Path
from urllib.parse import unquote

from packaging.utils import canonicalize_name

from rocmbuild._outputs import Entry
from rocmbuild._paths import user_path
from rocmbuild._yaml import read_text
from rocmbuild.errors import InputError
from rocmbuild.plan import tree_entries

_MOUNTED = "/given"
_COMMENT = re.compile(r"(^|\s)#.*")
_NESTED = re.compile(r"(-r|-c|--requirement|--constraint)[ =]*(?!\s*https?:)(.+)")
_PATH = re.compile(r"(?:-e|--editable)?[ =]*([^\[;]+?)\s*(\[.*\])?\s*(;.*)?")
_NAME = re.compile(r"([A-Za-z0-9][\w.-]*)\s*($|[\[(<>=!~;@ ])")
_WHEEL = re.compile(r"([\w.]+)-[^/]+\.whl")


class Requirements:
    """``entries`` are the files for the context's ``given`` folder, and ``left_out`` the lines that
    would replace one of the ``protected`` distributions."""

    def __init__(self, protected: Collection[str]) -> None:
        self._protected = set(map(canonicalize_name, protected))
        self.entries: dict[str, Entry] = {}
        self.left_out: list[str] = []

    def add_lines(self, lines: Collection[str]) -> str:
        """Returns their file in the image."""
        return self._store(list(self._kept(lines, Path(), ())))

    def add_file(self, path: Path, above: tuple[Path, ...] = ()) -> str:
        if path.resolve() in above:
            raise InputError("bad-file", f"{path} includes itself.", "Remove that line.")
        lines = re.sub(r"\\\r?\n", "", read_text(path)).splitlines()
        return self._store(list(self._kept(lines, path.parent, (*above, path.resolve()))))

    def _store(self, lines: list[str]) -> str:
        name = f"{len(self.entries)}.txt"
        self.entries[f"given/{name}"] = Entry("".join(f"{line}\n" for line in lines).encode())
        return f"{_MOUNTED}/{name}"

    def _kept(self, lines: Collection[str], folder: Path, above: tuple[Path, ...]) -> Iterator[str]:
        for line in filter(None, (_COMMENT.sub("", one).strip() for one in lines)):
            named = _WHEEL.search(unquote(line)) or _NAME.match(line)
            if nested := _NESTED.fullmatch(line):
                yield f"{nested[1]} {self.add_file(folder / user_path(nested[2]), above)}"
            elif named and canonicalize_name(named[1]) in self._protected:
                self.left_out.append(line.partition(" --hash")[0].strip())
            else:
                yield self._with_files(line, folder)

    def _with_files(self, line: str, folder: Path) -> str:
        """A project or a wheel on this machine is copied in, so it cannot stay editable."""
        found = _PATH.fullmatch(line)
        if not found or not re.search(r"^[.~]|/|\.(whl|tar\.gz|zip)$", found[1]) or ":" in found[1]:
            return line
        # pip starts at the current folder, but people write from the file's.
        places = [start / user_path(found[1]) for start in (Path(), folder)]
        path = next((one.resolve() for one in places if one.exists()), None)
        if path is None:
            return line
        name = f"{len(self.entries)}/{path.name if path.is_file() else 'project'}"
        self.entries[f"given/{name}"] = Entry(path)
        for inner in tree_entries(path) if path.is_dir() else ():
            executable = bool(inner.lstat().st_mode & 0o100)
            self.entries[f"given/{name}/{inner.relative_to(path)}"] = Entry(inner, executable)
        return f"{_MOUNTED}/{name}{found[2] or ''} {found[3] or ''}".strip()
