"""Read files and folders on disk."""

import os
from collections.abc import Iterator
from contextlib import contextmanager
from functools import partial
from pathlib import Path

from rocmbuild.audit._archive import IMAGE_PART, read_image_part
from rocmbuild.audit._content import Binary, Content, read_content
from rocmbuild.audit._layers import Layer, SavedImage
from rocmbuild.audit._limits import Budget, naming
from rocmbuild.audit._stream import Cursor, FileCursor
from rocmbuild.audit._tree import Link, Tree, escaped, rooted

_KERNEL_FOLDERS = ("/proc", "/sys", "/dev")


@contextmanager
def opened(path: Path) -> Iterator[Cursor]:
    with path.open("rb", buffering=0) as file:
        yield FileCursor(file.fileno())


def read_file(path: Path, name: str) -> Content:
    with naming(str(path)), opened(path) as cursor:
        return read_content(name, path.stat().st_size, cursor, partial(opened, path), 0)


def read_folder(root: Path) -> Tree:
    if (root / "oci-layout").is_file() and (image := _read_layout(root)):
        return image
    return _Walk(root).tree


def _read_layout(root: Path) -> Tree | None:
    saved, budget = SavedImage(), Budget()
    for path in (*root.glob("*.json"), *root.glob("blobs/*/*")):
        name = rooted(str(path.relative_to(root)))
        if IMAGE_PART.fullmatch(name) and path.is_file():
            with naming(str(path)), opened(path) as cursor:
                read_image_part(str(root), name, cursor, partial(opened, path), budget, saved)
    return saved.flattened(Layer({"/oci-layout": None}))


class _Walk:
    def __init__(self, root: Path) -> None:
        self.tree = Tree("folder")
        self._root = root.resolve()
        self._is_system = all(
            (root / "etc" / f"ld.so.{end}").is_file() for end in ("conf", "cache")
        )
        self._names = {self._root: ""}
        self._pending = [self._root]
        budget = Budget()
        while self._pending:
            folder = self._pending.pop()
            for path in self._listed(folder):
                name = self._names[folder] + rooted(path.name)
                budget.admit(name, 0)
                try:
                    self._visit(path, name)
                except PermissionError:
                    self._refused(name)

    def _listed(self, folder: Path) -> list[Path]:
        try:
            return sorted(folder.iterdir())
        except PermissionError:
            if folder == self._root:
                raise
            self._refused(self._names[folder])
            return []

    def _refused(self, name: str) -> None:
        self.tree.nodes[name] = Binary("opaque", unread="permission to read it is denied")

    def _visit(self, path: Path, name: str) -> None:
        if path.is_symlink():
            if target := self._link_target(path):
                self.tree.nodes[name] = Link(target)
                return
            # What a link brings in from outside is loaded like the rest, so it is read too.
            path = Path(os.path.realpath(path))
            self._names[path] = name
        if path.is_dir():
            if not (self._is_system and name in _KERNEL_FOLDERS):
                self._names[path] = name
                self._pending.append(path)
        elif path.is_file():
            Budget().admit(name, path.stat().st_size)
            self.tree.nodes[name] = read_file(path, name)

    def _link_target(self, link: Path) -> str | None:
        """Return where a link leads, or None for a file or folder outside the tree."""
        if self._is_system:
            return escaped(os.readlink(link))
        real = Path(os.path.realpath(link))
        if real in self._root.parents or str(real).startswith(("/proc/", "/sys/")):
            return "/"
        for known in (real, *real.parents):
            if known in self._names:
                return rooted(f"{self._names[known]}/{real.relative_to(known)}")
        return None if os.path.exists(real) else rooted(str(real))
