"""Gather what every check needs: the files, which of them count, and their ROCm release."""

from functools import cached_property

from rocmbuild.audit._content import Binary
from rocmbuild.audit._loader import Loader
from rocmbuild.audit._release import Release, installed_release, linked_release, unused_variants
from rocmbuild.audit._report import Problem, Severity
from rocmbuild.audit._rules import is_optional, matches, rules
from rocmbuild.audit._tree import Tree
from rocmbuild.catalog import Catalog


class Context:
    def __init__(
        self, tree: Tree, given: Release | None, catalog: Catalog, stock_checks: bool
    ) -> None:
        self.stock_checks = stock_checks
        self.catalog = catalog
        self.gpus = catalog.gpus
        self.tree = tree
        self.given = given
        self.loader = Loader(tree)
        self.binaries = tree.binaries()
        runtime = f"{rules().runtime}.so."
        self.adapters = {
            path: linkage.soname
            for path, linkage in self.loader.files.items()
            if (linkage.soname or "").startswith(runtime)
            and any(name.startswith(runtime) for name in linkage.needed)
        }
        """The sonames of files that pass for one HIP runtime, and hand its work to another."""
        self._installed = installed_release(
            name
            for path, linkage in self.loader.files.items()
            if path not in self.adapters
            for name in (linkage.soname or "", *self.loader.names[path])
        )
        self.loader.unused = unused_variants(self.loader.files, self.runtime)
        self.with_code = {path: binary for path, binary in self.binaries.items() if binary.has_code}
        self._has_loadable_code = any(file.kind != "static" for file in self.with_code.values())
        self.stray = {path: reason for path in self.with_code if (reason := self._why_stray(path))}
        self.deciding = {p: file for p, file in self.with_code.items() if p not in self.stray}
        self._has_required_code = not all(is_optional(p) for p in self.deciding)

    def _why_stray(self, path: str) -> str:
        if self.binaries[path].kind != "static":
            return self.loader.why_stray(path)
        # Where there is nothing else, the question can only be about the static code.
        return "it is for linking, and cannot be loaded" if self._has_loadable_code else ""

    @cached_property
    def runtime(self) -> Release | None:
        """Return the release whose HIP runtime runs the code: the subject's, or the given one."""
        if self._installed and not (self.given and self.given.span.overlaps(self._installed.span)):
            return self._installed
        return self.given

    def release_for(self, binary: Binary) -> Release:
        return self.runtime or linked_release(binary.linkage.needed if binary.linkage else ())

    @cached_property
    def users_of_rocm(self) -> list[str]:
        """Return the loadable libraries and programs that hold GPU code or link to ROCm."""
        return [
            path
            for path in self.loader.files
            if path in self.deciding or (self.rocm_needs(path) and not self.loader.why_stray(path))
        ]

    def rocm_needs(self, path: str) -> tuple[str, ...]:
        linkage = self.binaries[path].linkage
        needed = linkage.needed if linkage else ()
        return tuple(name for name in needed if matches(name, rules().rocm_sonames))

    def problem(self, id: str, severity: Severity, path: str, says: str, **more: str) -> Problem:
        """Return a problem whose message is the file's name followed by ``says``."""
        if matches(path, rules().optional_backends):
            severity, says = "warning", f"{says} Its package does without it."
        shown = self.tree.shown(path)
        return Problem(id=id, severity=severity, path=shown, message=f"{shown} {says}", **more)

    def code_problem(
        self, id: str, severity: Severity, path: str, says: str, **more: str
    ) -> Problem:
        """Return a problem, which is milder where the file's code may never be used."""
        if matches(path + "/", rules().optional_code) and self._has_required_code:
            severity, says = "warning", f"{says} Its callers do without it on such cards."
        elif winner := self.loader.shadowed_by(path):
            severity = "unknown"
            says += f" The loader prefers {self.tree.shown(winner)}, but a full path would load it."
        return self.problem(id, severity, path, says, **more)
