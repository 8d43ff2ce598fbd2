"""Join the shipped catalog and the user's folders into one whole."""

from collections.abc import Sequence
from dataclasses import replace
from functools import cache
from pathlib import Path
from typing import Any, TypeVar

from rocmbuild import _yaml
from rocmbuild._migrations.recipes import Upgrade
from rocmbuild._paths import DATA, user_path
from rocmbuild._yaml import Document
from rocmbuild.catalog._catalog import Catalog
from rocmbuild.catalog._checks import check_complete, check_references
from rocmbuild.catalog._fixes import Fix
from rocmbuild.catalog._folders import FOLDERS, read_folder
from rocmbuild.catalog._gpus import GpuTable, shipped_gpus
from rocmbuild.catalog._inherit import flatten, same_version_parents
from rocmbuild.catalog._no_effect import find_no_effect
from rocmbuild.catalog._recipes import Framework, Library, Recipe, Rocm
from rocmbuild.catalog._scope import Scope
from rocmbuild.catalog._tables import CpuFile, GpuFile

T = TypeVar("T")
R = TypeVar("R", bound=Recipe)


def load_catalog(folders: Sequence[str | Path] = ()) -> Catalog:
    """Return the shipped catalog, with the recipes and fixes of ``folders`` added or in place."""
    if not folders:
        return _shipped_catalog()
    return _assemble([found for folder in folders for found in read_folder(user_path(folder))])


@cache
def _shipped_catalog() -> Catalog:
    return _assemble([])


@cache
def _shipped_documents() -> list[Document[Any]]:
    folders = [DATA / "recipes" / name for name in FOLDERS] + [DATA / "patches"]
    return [document for folder in folders for document in read_folder(folder)]


def _assemble(user_files: list[Document[Any]]) -> Catalog:
    documents = [*_shipped_documents(), *user_files]

    def of(model: type[T]) -> list[Document[T]]:
        return [document for document in documents if type(document.value) is model]

    upgrade = Upgrade(Scope, of(Rocm), of(Framework))

    def recipes(model: type[R]) -> dict[str, R]:
        flat = flatten([upgrade.convert(document) for document in of(model)])
        for document in flat.values():
            check_complete(document)
        return {name: document.value for name, document in flat.items()}

    gpus = dict(shipped_gpus().gpus)
    for table in of(GpuFile):
        gpus |= table.value.gpus
    fixes = {document.path.parent.name.lower(): document for document in of(Fix)}
    rocm = recipes(Rocm)
    parents = same_version_parents(rocm, of(Rocm))
    catalog = Catalog(
        gpus=GpuTable(gpus),
        cpu=_yaml.load_table("cpu.yaml", CpuFile),
        rocm=rocm,
        rocm_parents={name: upgrade.parents(parents[name]) for name in rocm},
        frameworks=recipes(Framework),
        libraries=recipes(Library),
        fixes={name: upgrade.convert(fixes[name]).value for name in sorted(fixes)},
        customised=bool(user_files),
        exception_warnings=upgrade.fix_warnings(fixes),
    )
    check_references(catalog, documents)
    warnings = []
    # A test searches the shipped files.
    for document, finding in find_no_effect(catalog, user_files):
        if not upgrade.allows_keys_without_effect(document):
            raise document.error(finding.where, str(finding), "Correct or remove it.")
        warnings.append(f"{document.path.parent.name}/{document.path.name}: {finding}")
    return replace(catalog, warnings=tuple(warnings))
