"""Check what the files of a catalog say of each other."""

import re
from typing import Any

from rocmbuild._text import spelling_hint
from rocmbuild._yaml import Document
from rocmbuild.catalog._catalog import Catalog
from rocmbuild.catalog._fixes import ROCM, Fix
from rocmbuild.catalog._recipes import Framework, Library, Rocm
from rocmbuild.catalog._scope import starts_with
from rocmbuild.catalog._tables import GpuFile

_REQUIRED: dict[type, tuple[str, ...]] = {
    Rocm: ("version", "prefix", "base", "targets"),
    Framework: ("components", "releases"),
    Library: ("file",),
}


def check_complete(document: Document[Any]) -> None:
    """Check a recipe, with all that it inherits, for missing and contradictory keys."""
    recipe = document.value
    for key in _REQUIRED[type(recipe)]:
        if not getattr(recipe, key):
            raise document.error("name", f"the recipe lacks `{key}`.", "Add it.")
    if isinstance(recipe, Rocm) and (named := re.match(r"\d+(\.\d+)+", recipe.name)):
        version = recipe.version or ""
        if not starts_with(version, named[0]) and not starts_with(named[0], version):
            raise document.error(
                "name",
                f"the recipe is named {recipe.name}, but would install ROCm {version}.",
                f"Add `version: {named[0]}` and that release's packages, or change the name.",
            )
    if isinstance(recipe, Framework):
        if not recipe.smoke and not recipe.smoke_test:
            raise document.error("name", "the recipe lacks `smoke` or `smoke_test`.", "Add one.")
        for name in recipe.component_when:
            if name not in recipe.components[1:]:
                raise document.error(
                    "component_when", f"{name!r} is not one of the components after the first."
                )


def check_references(catalog: Catalog, documents: list[Document[Any]]) -> None:
    """Refuse a misspelt name, which would make a recipe or a fix silently never apply."""
    components = {ROCM, *catalog.libraries}
    components.update(name for rocm in catalog.rocm.values() for name in rocm.libraries)
    # Also those of recipes that the user's have replaced, to which shipped files still refer.
    for recipe in (
        document.value for document in documents if isinstance(document.value, Framework | Library)
    ):
        components.update(getattr(recipe, "components", ()))
        for holder in (*recipe.build, *getattr(recipe, "releases", ())):
            components.update(holder.sources)

    def check(document: Document[Any], where: str, name: str | None, known: Any, what: str) -> None:
        if name is not None and name not in known:
            raise document.error(where, f"there is no {what} {name!r}.{spelling_hint(name, known)}")

    for document in documents:
        value = document.value
        if isinstance(value, Fix):
            check(document, "component", value.component, components, "component")
            for name in value.when.framework:
                check(document, "when.framework", name, catalog.frameworks, "framework")
            for name in (selector for selector in value.when.rocm if "-" in selector):
                check(document, "when.rocm", name, catalog.rocm, "ROCm recipe")
            for name in (form for form in value.when.gfx if form.isalnum()):
                check(document, "when.gfx", name, catalog.gpus.gpus, "target")
            for name in value.replaces:
                check(document, "replaces", name, catalog.fixes, "fix")
        elif isinstance(value, Framework):
            for at, release in enumerate(value.releases):
                for name in release.rocm:
                    check(document, f"releases[{at}].rocm", name, catalog.rocm, "ROCm recipe")
            for at, block in enumerate(value.build):
                check(document, f"build[{at}]", block.component, components, "component")
        elif isinstance(value, Rocm):
            for name in value.targets:
                check(document, "targets", name, catalog.gpus.gpus, "target")
        elif isinstance(value, GpuFile):
            for name, gpu in value.gpus.items():
                check(document, f"gpus.{name}.runs_as", gpu.runs_as, catalog.gpus.gpus, "target")
