"""``extends``: mappings merge by key, lists are appended, and all else is replaced."""

from typing import Any, TypeVar

from msgspec import structs

from rocmbuild._text import spelling_hint
from rocmbuild._yaml import Document
from rocmbuild.catalog._recipes import Recipe, Slimming, StockLibrary

R = TypeVar("R", bound=Recipe)


def flatten(documents: list[Document[R]]) -> dict[str, Document[R]]:
    """The concrete recipes by name. A later document replaces an earlier one of its name,
    unless it extends that very name, and so amends it."""
    latest = {document.value.name: index for index, document in enumerate(documents)}

    def whole(index: int, trail: tuple[int, ...]) -> R:
        document = documents[index]
        recipe = document.value
        if recipe.extends is None:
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
        inherited = whole(parent, (*trail, index))
        abstract = recipe.abstract or (inherited.abstract and recipe.extends == recipe.name)
        merged: R = structs.replace(_merge(inherited, recipe), abstract=abstract)
        return merged

    recipes = {name: whole(index, ()) for name, index in latest.items()}
    return {
        name: Document(recipe, documents[latest[name]].path, documents[latest[name]].lines)
        for name, recipe in recipes.items()
        if not recipe.abstract
    }


def _merge(parent: Any, child: Any) -> Any:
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
