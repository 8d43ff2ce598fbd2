"""Apply ``extends``: mappings merge by key, lists are appended, and all else is replaced."""

from collections.abc import Iterator
from typing import Any, TypeVar

from msgspec import NODEFAULT, structs

from rocmbuild._text import spelling_hint
from rocmbuild._yaml import Document
from rocmbuild.catalog._recipes import Framework, Recipe, Rocm, Slimming, StockLibrary

R = TypeVar("R", bound=Recipe)


def flatten(documents: list[Document[R]]) -> dict[str, Document[R]]:
    """Return the concrete recipes by name. A later document replaces an earlier one of its name,
    unless it extends that very name, and so amends it."""
    latest = {document.value.name: index for index, document in enumerate(documents)}

    def inherit(index: int, trail: tuple[int, ...]) -> R:
        document = documents[index]
        recipe = document.value
        if recipe.extends is None:
            if recipe.replace:
                raise document.error("replace", "the recipe extends none, so it inherits nothing.")
            return recipe
        parent = latest.get(recipe.extends)
        if recipe.extends == recipe.name:
            earlier = [at for at in range(index) if documents[at].value.name == recipe.name]
            parent = earlier[-1] if earlier else None
        if parent is None:
            hint = spelling_hint(recipe.extends, latest)
            raise document.error("extends", f"there is no recipe {recipe.extends!r}.{hint}")
        if parent in trail:
            raise document.error("extends", "these recipes extend each other in a circle.")
        inherited = inherit(parent, (*trail, index))
        abstract = recipe.abstract or (inherited.abstract and recipe.extends == recipe.name)
        merged: R = _merge(_inheritable(inherited, document), recipe)
        return structs.replace(merged, abstract=abstract, replace=())

    recipes = {name: inherit(index, ()) for name, index in latest.items()}
    return {
        name: Document(recipe, documents[latest[name]].path, documents[latest[name]].lines)
        for name, recipe in recipes.items()
        if not recipe.abstract
    }


def same_version_parents(
    recipes: dict[str, Rocm], documents: list[Document[Rocm]]
) -> dict[str, tuple[str, ...]]:
    """Return, for each flattened recipe, the concrete ones of its version that it inherits from."""
    extends = {
        recipe.name: recipe.extends
        for recipe in (document.value for document in documents)
        if recipe.extends != recipe.name
    }

    def parents(name: str, version: str | None) -> Iterator[str]:
        while parent := extends[name]:
            if parent in recipes and recipes[parent].version == version:
                yield parent
            name = parent

    return {name: tuple(parents(name, recipe.version)) for name, recipe in recipes.items()}


def _inheritable(parent: R, document: Document[R]) -> R:
    """Return the parent without what the child replaces or must not take over."""
    child = document.value
    paths = list(child.replace)
    if isinstance(child, Framework) and isinstance(parent, Framework):
        if child.command:
            paths.append("command")
        if child.smoke or child.smoke_test:
            paths += ["smoke", "smoke_test"]
        if child.name != parent.name:
            paths.append("aliases")
    for path in paths:
        try:
            parent = _without(parent, path)
        except KeyError:
            raise document.error(
                "replace",
                f"{child.extends} has no {path!r} to replace.",
                "Name a key such as `targets` or `libraries.rocblas.packages`.",
            ) from None
    return parent


def _without(value: Any, path: str) -> Any:
    """Return ``value`` with the part at a dotted path removed, or put back to its default."""
    if isinstance(value, dict):
        if path in value:
            return {key: item for key, item in value.items() if key != path}
        for key, item in value.items():
            if path.startswith(f"{key}."):
                return value | {key: _without(item, path.removeprefix(f"{key}."))}
    elif isinstance(value, Recipe | StockLibrary | Slimming):
        key, _, rest = path.partition(".")
        for field in structs.fields(value):
            if field.name == key and not field.required:
                empty = {} if field.default is NODEFAULT else field.default
                part = _without(getattr(value, key), rest) if rest else empty
                return structs.replace(value, **{key: part})
    raise KeyError(path)


def _merge(parent: Any, child: Any) -> Any:
    if isinstance(child, StockLibrary) and child.source:
        parent = structs.replace(parent, not_rebuilt="")
    if isinstance(child, Recipe | StockLibrary | Slimming):
        fields = child.__struct_fields__
        return type(child)(
            **{key: _merge(getattr(parent, key), getattr(child, key)) for key in fields}
        )
    if isinstance(child, dict):
        return parent | {
            key: _merge(parent[key], value) if key in parent else value
            for key, value in child.items()
        }
    if isinstance(child, tuple):
        return parent + child
    return parent if child is None or child == "" else child
