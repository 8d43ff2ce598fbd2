"""Read the recipes and fixes of one folder."""

import os
import re
from collections.abc import Iterator
from pathlib import Path
from typing import Any

from msgspec import structs

from rocmbuild import _yaml
from rocmbuild._migrations.recipes import RETIRED_KEYS, is_released_table
from rocmbuild._paths import DATA, user_path
from rocmbuild._text import spelling_hint
from rocmbuild._yaml import Document, find, rewrite
from rocmbuild.catalog import _placeholders
from rocmbuild.catalog._diffs import read_diff
from rocmbuild.catalog._fixes import Change, Fix
from rocmbuild.catalog._full_check import CHECK_FILE
from rocmbuild.catalog._recipes import Framework, Library, Recipe, Rocm, SmokeTest, Source, Step
from rocmbuild.catalog._tables import GpuFile
from rocmbuild.errors import InputError

FOLDERS: dict[str, type[Recipe]] = {"rocm": Rocm, "frameworks": Framework, "libraries": Library}
# Starts the path of a source that ships with rocmbuild, so that a copy of its recipe finds it too.
_SHIPPED = "rocmbuild:"


def _yaml_files(folder: Path) -> Iterator[Path]:
    for parent, children, names in os.walk(folder):
        children[:] = sorted(child for child in children if not child.startswith("."))
        for name in sorted(names):
            if name.lower().endswith((".yaml", ".yml")) and not name.startswith("."):
                yield Path(parent, name)


def read_folder(folder: Path) -> list[Document[Any]]:
    found: dict[Path, Document[Any] | InputError] = {}
    for path in _yaml_files(folder.absolute()):
        try:
            if document := _read_file(path):
                found[path] = document
        except InputError as error:
            found[path] = error
    # A source or cases that are kept beside a recipe can hold YAML files of their own.
    trees = [
        Path(source.path)
        for loaded in found.values()
        if isinstance(loaded, Document)
        for source, _ in find(loaded.value, Source)
        if source.path and not loaded.path.is_relative_to(source.path)
    ]
    trees += [
        Path(loaded.value.full_check)
        for loaded in found.values()
        if isinstance(loaded, Document)
        and isinstance(loaded.value, Framework)
        and loaded.value.full_check
    ]
    documents: list[Document[Any]] = []
    seen: dict[tuple[type, str], Path] = {}
    for path, loaded in found.items():
        if any(Path(os.path.normpath(path)).is_relative_to(tree) for tree in trees):
            continue
        if isinstance(loaded, InputError):
            raise loaded
        if isinstance(recipe := loaded.value, Recipe):
            first = seen.setdefault((type(recipe), recipe.name), path)
            if first != path and recipe.extends != recipe.name:
                raise loaded.error("name", f"{first} has this name too.")
        documents.append(loaded)
    if not documents:
        state = "holds no recipes or fixes" if folder.is_dir() else "is not a folder"
        raise InputError("no-recipes", f"{folder} {state}.", "Check the path given to --recipes.")
    return documents


def _read_file(path: Path) -> Document[Any] | None:
    if path.stem.lower() == "fix":
        document = _load(path, Fix)
        if not re.fullmatch(r"[a-z0-9][a-z0-9._-]*", path.parent.name.lower()):
            raise document.error(
                "", "the folder's name is the fix's id.", "Use letters, digits and -."
            )
        return document
    if model := FOLDERS.get(path.parent.name.lower()):
        return _load(path, model)
    if path.stem.lower() == "gpus":
        return _yaml.load(path, GpuFile)
    if _is_shipped_copy(path):
        return None
    raise _yaml.file_error(
        path,
        1,
        "this file is not where a recipe or a fix goes.",
        "Put it in rocm/, frameworks/ or libraries/, or name it patches/ID/fix.yaml.",
    )


def _is_shipped_copy(path: Path) -> bool:
    """Tell whether this is an unchanged copy of a table that cannot be replaced."""
    shipped = DATA / "recipes" / path.name
    text = _yaml.read_text(path)
    return is_released_table(path.name, text) or (
        shipped.is_file() and _yaml.read_text(shipped) == text
    )


def _load(path: Path, model: type[Recipe | Fix]) -> Document[Any]:
    document = _yaml.load(path, model, RETIRED_KEYS)
    text = _yaml.read_text(path)
    if found := _placeholders.first_unknown(text):
        hint = spelling_hint(found[1], _placeholders.NAMES)
        line = text.count("\n", 0, found.start()) + 1
        raise _yaml.file_error(path, line, f"there is no placeholder {found[0]}.{hint}")

    def bind(value: Any, where: str) -> Any:
        """Resolve the names of the files beside this one."""
        if isinstance(value, Step | SmokeTest) and value.file:
            return structs.replace(value, file=str(_beside(document, where, value.file)))
        if isinstance(value, Change) and value.diff:
            return structs.replace(value, diff=read_diff(_beside(document, where, value.diff)))
        if isinstance(value, Source) and value.path:
            place = path.parent / user_path(value.path)
            if value.path.startswith(_SHIPPED):
                place = DATA / value.path.removeprefix(_SHIPPED)
            return structs.replace(value, path=os.path.normpath(place))
        return value

    bound = rewrite(document.value, bind)
    if isinstance(bound, Framework) and bound.full_check is not None:
        check = _beside(document, "full_check", f"{bound.full_check}/{CHECK_FILE}")
        bound = structs.replace(bound, full_check=str(check.parent))
    return Document(bound, path, document.lines)


def _beside(document: Document[Any], where: str, name: str) -> Path:
    folder = document.path.parent
    path = Path(os.path.normpath(folder / name))
    if not path.is_relative_to(os.path.normpath(folder)) or not path.is_file():
        raise document.error(where, f"there is no file {name!r} in {folder}.")
    return path
