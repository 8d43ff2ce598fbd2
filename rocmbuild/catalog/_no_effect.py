"""Find what a file says that can have no effect."""

from collections.abc import Collection, Iterator
from dataclasses import dataclass
from typing import Any

from rocmbuild._text import spelling_hint
from rocmbuild._yaml import Document, find
from rocmbuild.catalog._catalog import Catalog
from rocmbuild.catalog._fixes import ROCM, Fix
from rocmbuild.catalog._recipes import Block, Framework, Library, Recipe, Rocm, Source
from rocmbuild.catalog._scope import Scope, names_distro


@dataclass(frozen=True)
class NoEffect:
    where: str
    why: str

    def __str__(self) -> str:
        return f"{self.where} has no effect: {self.why}"


def find_no_effect(
    catalog: Catalog, documents: Collection[Document[Any]]
) -> Iterator[tuple[Document[Any], NoEffect]]:
    for document in documents:
        if isinstance(document.value, Recipe | Fix):
            yield from ((document, finding) for finding in _in_file(document.value, catalog))


def _in_file(value: Recipe | Fix, catalog: Catalog) -> Iterator[NoEffect]:
    for scope, where in find(value, Scope):
        yield from _in_scope(scope, where, catalog, isinstance(value, Library))
    if isinstance(value, Fix):
        yield from _in_fix(value, catalog)
        return
    for source, where in find(value, Source):
        yield from _in_source(source, where)
    for block, where in find(value, Block):
        yield from _in_block(value, block, where, catalog)


def _in_scope(scope: Scope, where: str, catalog: Catalog, in_library: bool) -> Iterator[NoEffect]:
    for key in ("framework", "except_framework", "python", "ref") if in_library else ():
        if getattr(scope, key):
            yield NoEffect(f"{where}.{key}", "a library is the same for every framework.")
    distros = {rocm.base.distribution for rocm in catalog.rocm.values() if rocm.base}
    values = {name for rocm in catalog.rocm.values() for name in rocm.values}
    for key, what, names, given in (
        ("framework", "framework", catalog.frameworks, scope.framework),
        ("except_framework", "framework", catalog.frameworks, scope.except_framework),
        ("rocm", "ROCm recipe", catalog.rocm, [name for name in scope.rocm if "-" in name]),
        ("except_rocm", "ROCm recipe", catalog.rocm, scope.except_rocm),
        ("rocm_value", "value", values, scope.rocm_value),
        ("gfx", "target", catalog.gpus.gpus, [form for form in scope.gfx if form.isalnum()]),
        ("distro", "distribution", distros, _unknown_distros(scope.distro, distros)),
    ):
        for name in sorted(set(given) - set(names)):
            why = f"there is no {what} {name!r}.{spelling_hint(name, names)}"
            yield NoEffect(f"{where}.{key}", why)


def _unknown_distros(names: Collection[str], distros: Collection[str]) -> list[str]:
    """Accept any release of a known distribution, since a later recipe may start from it."""
    return [
        name
        for name in names
        if not any(names_distro(name.partition("-")[0], distro) for distro in distros)
    ]


def _in_source(source: Source, where: str) -> Iterator[NoEffect]:
    idle = {}
    if source.git:
        idle = {"sha256": "git has no file to check.", "file": "git has no file to choose."}
        if not source.unpack:
            yield NoEffect(f"{where}.unpack", "git has nothing to unpack.")
    else:
        idle = dict.fromkeys(("commit", "ref", "submodules"), "it is only for git.")
    if source.url or source.path:
        idle["file"] = "it is only for pypi and apt."
    if not any("lookup" in (text or "") for text in (source.url, source.commit, source.ref)):
        idle["lookup"] = "none of url, commit and ref holds {{lookup}}."
    yield from (
        NoEffect(f"{where}.{key}", why) for key, why in idle.items() if getattr(source, key)
    )


def _in_block(recipe: Recipe, block: Block, where: str, catalog: Catalog) -> Iterator[NoEffect]:
    stage = where.partition("[")[0]
    idle = {}
    if stage == "runtime" or (isinstance(recipe, Rocm) and stage == "build"):
        idle["sources"] = idle["fetch_steps"] = "nothing is fetched or compiled in this stage."
    if stage != "build" or not isinstance(recipe, Framework):
        idle["shard_steps"] = "only a framework's compile is split."
    if stage != "runtime" or not isinstance(recipe, Framework):
        idle["wheel_requirements"] = "it is only for a framework's runtime."
    if isinstance(recipe, Rocm) and stage != "compiler_cache":
        idle["requirements"] = "ROCm's own stages have no Python environment."
        idle["libraries"] = "frameworks and libraries say which libraries they need."
    if isinstance(recipe, Framework) and stage == "build":
        concrete = catalog.frameworks.get(recipe.name)
        if concrete and block.component not in concrete.components:
            idle["component"] = f"{recipe.name} has no component {block.component!r}."
    elif stage != "compiler_cache":
        idle["component"] = "only a framework's build has components."
    yield from (NoEffect(f"{where}.{key}", why) for key, why in idle.items() if getattr(block, key))


def _in_fix(fix: Fix, catalog: Catalog) -> Iterator[NoEffect]:
    if fix.checks and not any(change.touches_files for change in fix.changes):
        yield NoEffect("checks", "the fix changes no file.")
    wheels = {name for recipe in catalog.frameworks.values() for name in recipe.components}
    libraries = {name for rocm in catalog.rocm.values() for name in rocm.libraries}
    if fix.only_if_rebuilt and fix.component in {ROCM, *wheels} - libraries:
        yield NoEffect("only_if_rebuilt", f"{fix.component} is not a library.")
    for name in sorted(set(fix.rebuilds) - libraries):
        hint = spelling_hint(name, libraries)
        yield NoEffect("rebuilds", f"there is no library {name!r}.{hint}")
    for at, change in enumerate(fix.changes):
        if change.args and fix.component == ROCM:
            yield NoEffect(f"changes[{at}].args", "ROCm itself is not compiled.")
