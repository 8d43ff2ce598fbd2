"""Model the subject as a file system: names, links, and what was learnt from each file."""

import os
import posixpath
from dataclasses import dataclass, field
from pathlib import Path
from typing import Literal

from rocmbuild.audit._content import Binary, Content

_MAX_LINKS = 40


@dataclass(frozen=True)
class Link:
    target: str


def escaped(name: str | Path) -> str:
    """Return a file's name with escapes for the bytes that are not UTF-8."""
    return os.fsencode(name).decode(errors="backslashreplace")


def rooted(name: str) -> str:
    return posixpath.normpath("/" + escaped(name).lstrip("/"))


@dataclass
class Tree:
    form: Literal["file", "folder", "package", "wheel", "image"]
    nodes: dict[str, Content | Link] = field(default_factory=dict)
    env: dict[str, str] = field(default_factory=dict)

    @property
    def is_system(self) -> bool:
        """Tell whether this is a root file system, with nothing else to supply its libraries."""
        return self.form == "image" or {"/etc/ld.so.conf", "/etc/ld.so.cache"} <= self.nodes.keys()

    def shown(self, path: str) -> str:
        return path if self.form == "image" else path[1:] or "."

    def binaries(self) -> dict[str, Binary]:
        found = {path: node for path, node in self.nodes.items() if isinstance(node, Binary)}
        return dict(sorted(found.items()))

    def resolve(self, path: str) -> str:
        """Follow links as the kernel would. The result need not exist."""
        pending, resolved, followed = path.split("/")[::-1], "", 0
        while pending:
            part = pending.pop()
            if part == "..":
                resolved = resolved.rpartition("/")[0]
            elif part not in ("", "."):
                node = self.nodes.get(f"{resolved}/{part}")
                if isinstance(node, Link) and followed < _MAX_LINKS:
                    followed += 1
                    pending += node.target.split("/")[::-1]
                    resolved = "" if node.target.startswith("/") else resolved
                else:
                    resolved += f"/{part}"
        return resolved or "/"

    def get(self, path: str) -> Content | Link:
        return self.nodes.get(self.resolve(path))
