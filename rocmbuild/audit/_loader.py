"""Work out where glibc's dynamic loader finds each library, and which copies it never finds."""

import posixpath
import re
import struct
from collections import defaultdict
from collections.abc import Iterable, Iterator
from fnmatch import fnmatchcase
from functools import cached_property

from rocmbuild.audit._elf import Linkage
from rocmbuild.audit._rules import matches, rules
from rocmbuild.audit._tree import Link, Tree

_BUILT_IN = ("/lib/x86_64-linux-gnu", "/usr/lib/x86_64-linux-gnu", "/lib64", "/usr/lib64", "/lib",
             "/usr/lib")  # fmt: skip
_CACHE_MAGIC = b"glibc-ld.so.cache1.1"
_PYTHON = re.compile(r"/bin/python[\d.]*$")
_PYTHON_MODULE = re.compile(r"/(?!lib)[^/]*\.so$|\.(cpython-[^/]*|abi3)\.so$")
_SITE = re.compile(r"(.*/(?:site|dist)-packages)/([^/.]*)")


def python_package(path: str) -> tuple[str, str] | None:
    """Return the site folder and the top-level package that a file is in."""
    found = _SITE.match(path)
    return (found[1], found[2]) if found else None


class Loader:
    def __init__(self, tree: Tree) -> None:
        self._tree = tree
        self.files = {path: file.linkage for path, file in tree.binaries().items() if file.linkage}
        self.names: dict[str, set[str]] = defaultdict(set)
        """The file names by which each file can be opened."""
        self.origins = {path: [posixpath.dirname(path)] for path in self.files}
        """The folders of those names. $ORIGIN is the folder of the link that was followed."""
        for path, node in tree.nodes.items():
            real = tree.resolve(path) if isinstance(node, Link) else path
            if real in self.files:
                self.names[real].add(posixpath.basename(path))
                if posixpath.dirname(path) not in self.origins[real]:
                    self.origins[real].append(posixpath.dirname(path))
        self.unused: dict[str, str] = {}
        """The reason for each file that its package is known not to open."""
        self._folders: dict[str, str] = {}
        self._preferred = re.split("[:;]", tree.env.get("LD_LIBRARY_PATH", ""))
        self._inherited: dict[str, dict[str, None]] = defaultdict(dict)
        self.needs: dict[str, dict[str, str | None]] = {}
        self._link_all()
        self._askers: dict[str, list[str]] = {}
        self._holders: dict[str, list[str]] = {}
        for path, needs in self.needs.items():
            for found in filter(None, needs.values()):
                self._askers.setdefault(found, []).append(path)
        for path, linkage in self.files.items():
            for name in filter(None, {linkage.soname, *self.names[path]}):
                self._holders.setdefault(name, []).append(path)

    def _link_all(self) -> None:
        # DT_RPATH is handed down to dependencies, and from the interpreter to its modules.
        pythons = [path for path in self.files if _PYTHON.search(path)]
        rpath = [folder for path in pythons for folder in self._expanded(path, "rpath")]
        for path in filter(_PYTHON_MODULE.search, self.files):
            self._inherited[path] = dict.fromkeys(rpath)
        pending = dict.fromkeys(self.files)
        while pending:
            path, _ = pending.popitem()
            self.needs[path] = {name: self.find(name, path) for name in self.files[path].needed}
            handed = dict.fromkeys(self._expanded(path, "rpath")) | self._inherited[path]
            for found in filter(None, self.needs[path].values()):
                if handed.keys() - self._inherited[found].keys():
                    self._inherited[found] |= handed
                    pending[found] = None

    def _expanded(self, path: str, which: str) -> list[str]:
        folders = (
            folder.replace("${ORIGIN}", origin).replace("$ORIGIN", origin)
            for folder in getattr(self.files[path], which)
            for origin in self.origins[path]
        )
        return [self._real(folder) for folder in folders if folder.startswith("/")]

    def _real(self, folder: str) -> str:
        if folder not in self._folders:
            self._folders[folder] = self._tree.resolve(folder).rstrip("/")
        return self._folders[folder]

    def find(self, name: str, asker: str) -> str | None:
        """Return the file that ``asker`` gets when it asks for ``name``."""
        return self._first(self._candidates(name, asker), self.files[asker])

    def _candidates(self, name: str, asker: str) -> Iterator[str]:
        if "/" in name:
            yield self._tree.resolve(name.replace("$ORIGIN", posixpath.dirname(asker)))
            return
        own = [f"{folder}/{name}" for folder in self._own_folders(asker)]
        preferred = self._preferred_candidates(name)
        yield from preferred + own if self.files[asker].runpath else own + preferred
        yield from self._system_candidates(name)

    def _preferred_candidates(self, name: str) -> list[str]:
        return [f"{self._real(folder)}/{name}" for folder in self._preferred if folder]

    def _system_candidates(self, name: str) -> Iterator[str]:
        if self._cache is None:
            yield from (f"{folder}/{name}" for folder in self._configured)
        else:
            yield from map(self._tree.resolve, self._cache.get(name, ()))
        yield from (f"{self._real(folder)}/{name}" for folder in _BUILT_IN)

    def _first(self, candidates: Iterable[str], asker: Linkage) -> str | None:
        for path in candidates:
            if path in self._tree.nodes:
                real = self._tree.resolve(path)
                if real in self.files and self.files[real].machine == asker.machine:
                    return real
        return None

    @cached_property
    def _cache(self) -> dict[str, list[str]] | None:
        data = self._tree.get("/etc/ld.so.cache")
        if not isinstance(data, bytes) or _CACHE_MAGIC not in data:
            return None
        data = data[data.index(_CACHE_MAGIC) :]
        table = data[48 : 48 + 24 * int.from_bytes(data[20:24], "little")]
        cache = defaultdict(list)
        for offsets in struct.iter_unpack("<4xII12x", table[: len(table) // 24 * 24]):
            name, path = (data[at : at + 512].partition(b"\0")[0] for at in offsets)
            cache[name.decode(errors="replace")].append(path.decode(errors="replace"))
        return cache

    @cached_property
    def _configured(self) -> list[str]:
        """Return the folders of ld.so.conf, which stand in for a cache that cannot be read."""
        texts = {path: node for path, node in self._tree.nodes.items() if isinstance(node, bytes)}
        folders, pending = list[str](), ["/etc/ld.so.conf"]
        while pending:
            for line in texts.pop(pending.pop(0), b"").decode(errors="replace").splitlines():
                words = line.partition("#")[0].split()
                if words[:1] == ["include"]:
                    for pattern in (posixpath.join("/etc", word) for word in words[1:]):
                        pending += sorted(path for path in texts if fnmatchcase(path, pattern))
                else:
                    folders += map(self._real, words)
        return folders

    def closure(self, roots: Iterable[str]) -> set[str]:
        reached, pending = set(), list(roots)
        while pending:
            if (path := pending.pop()) not in reached:
                reached.add(path)
                pending += filter(None, self.needs[path].values())
        return reached

    def is_needed(self, path: str) -> bool:
        return path in self._askers

    def holders(self, name: str) -> list[str]:
        """Return every file that has this name or soname, whether or not the loader looks there."""
        return self._holders.get(name, [])

    def missing(self, path: str) -> list[str]:
        """Return what a file needs that neither its search path nor an earlier load supplies."""
        return [
            name
            for name, found in self.needs[path].items()
            if found is None and not self._loaded_earlier(name, path)
        ]

    def _loaded_earlier(self, name: str, path: str) -> bool:
        package = python_package(path)
        for holder in self.holders(name):
            # Python packages load their own and each other's libraries by full path, beforehand.
            if package and holder.startswith(package[0] + "/") and not self.why_stray(holder):
                return True
            if holder in self.closure([path, *self._askers.get(path, ())]):
                return True
        return False

    def why_stray(self, path: str) -> str:
        """Return the proof that a library is never loaded, or "" if there is none."""
        linkage = self.files.get(path)
        if linkage is None or self.is_needed(path) or _PYTHON_MODULE.search(path):
            return ""
        if path in self.unused:
            return self.unused[path]
        soname, names = linkage.soname, self.names[path]
        openable = [name for name in names if name == soname or name.endswith(".so")]
        if matches(path, rules().never_loaded):
            if self._can_be_opened(path, openable):
                return ""
            return "it lies among headers, and no search path reaches it"
        if soname and not openable:
            beside = self._first([posixpath.join(posixpath.dirname(path), soname)], linkage)
            return f"its soname leads to {posixpath.basename(beside)} instead" if beside else ""
        return ""

    def shadowed_by(self, path: str) -> str | None:
        """Return the other copy that wins every look-up of this library's soname, if one does."""
        soname = self.files[path].soname if path in self.files else None
        if soname is None or self.is_needed(path) or len(self.holders(soname)) < 2:
            return None
        if self._can_be_opened(path, self.names[path]):
            return None
        askers = (asker for asker in self._sample_askers if asker != path)
        return min(filter(None, (self.find(soname, asker) for asker in askers)), default=None)

    def _can_be_opened(self, path: str, names: Iterable[str]) -> bool:
        """Tell whether another file would get this one by opening one of these names."""
        # Only a file's own search path can lead it here when the common one does not.
        near = [file for at in self.origins[path] for file in self._searchers[at.rstrip("/")]]
        for name in names:
            common = [*self._preferred_candidates(name), *self._system_candidates(name)]
            is_common = self._first(common, self.files[path]) == path
            askers = self._sample_askers if is_common else near
            if any(self.find(name, asker) == path for asker in askers if asker != path):
                return True
        return False

    @cached_property
    def _sample_askers(self) -> list[str]:
        """Return two files for each search path, so that one is left when the other is sought."""
        alike = defaultdict(list)
        for path, linkage in self.files.items():
            search = (linkage.machine, bool(linkage.runpath), *self._own_folders(path))
            alike[search].append(path)
        return [path for paths in alike.values() for path in paths[:2]]

    @cached_property
    def _searchers(self) -> dict[str, list[str]]:
        searchers = defaultdict(list)
        for path in self._sample_askers:
            for folder in self._own_folders(path):
                searchers[folder].append(path)
        return searchers

    def _own_folders(self, path: str) -> list[str]:
        if self.files[path].runpath:
            return self._expanded(path, "runpath")
        return [*self._expanded(path, "rpath"), *self._inherited[path]]
