"""Convert recipes and fixes of format 1, and pass over what earlier releases shipped with them."""

import hashlib
from collections.abc import Mapping, Sequence
from dataclasses import replace
from typing import Any

from msgspec import structs

from rocmbuild._yaml import Document, rewrite

# Keys that no longer mean anything.
RETIRED_KEYS = frozenset({"require_emulation"})
# How the SHA-256 begins of each table that a copy of an earlier recipes/ holds.
_RELEASED_TABLES = {
    "alternatives.yaml": ("cba0124093421311",),
    "audit.yaml": ("4a97c2f3b78a605e", "822142133fb21d6e"),
    "build_errors.yaml": ("e5aa3e2245b27b10",),
    "cpu.yaml": ("ee50dd55c12416d0",),
    "diagnoses.yaml": ("d4a6f079e33fca17", "3d0670380625e202"),
    "host.yaml": ("b3f59e1c77aa03be", "507153d6b0ad040d"),
    "unserved_gpus.yaml": ("fd42b12dd261bf9c",),
}


def is_released_table(name: str, text: str) -> bool:
    return hashlib.sha256(text.encode()).hexdigest().startswith(_RELEASED_TABLES.get(name, ()))


class Upgrade:
    """Says in format 2 what files of format 1 mean. It is given the catalog's model of a scope,
    since it lies below the catalog, and the ROCm and framework recipes in their order."""

    def __init__(
        self, scope: type[Any], rocm: Sequence[Document[Any]], frameworks: Sequence[Document[Any]]
    ) -> None:
        self._scope = scope
        self._frameworks = [document.value for document in frameworks]
        # The format of each ROCm recipe with a suffix. An amendment does not lower it.
        self._suffixed: dict[str, int] = {}
        for recipe in (document.value for document in rocm if "-" in document.value.name):
            amended = self._suffixed.get(recipe.name, 1) if recipe.extends == recipe.name else 1
            self._suffixed[recipe.name] = max(amended, recipe.format)

    def convert(self, document: Document[Any]) -> Document[Any]:
        value = document.value
        if value.format != 1 and 1 not in self._suffixed.values():
            return document

        def with_exceptions(model: Any, _: str) -> Any:
            if isinstance(model, self._scope) and (names := self._missed(model, value.format)):
                return structs.replace(model, except_rocm=(*model.except_rocm, *names))
            return model

        converted = rewrite(value, with_exceptions)
        if hasattr(value, "aliases") and value.extends != value.name:
            converted = structs.replace(
                converted, aliases=self._aliases(value, len(self._frameworks))
            )
        return replace(document, value=converted)

    def fix_warnings(self, fixes: Mapping[str, Document[Any]]) -> dict[tuple[str, str], str]:
        """Return a warning for each fix and each ROCm recipe that the conversion keeps it from."""
        warnings = {}
        for name, document in fixes.items():
            fix = document.value
            for rocm in self._missed(fix.when, fix.format):
                formats = {"the fix": fix.format, "the ROCm recipe": self._suffixed[rocm]}
                files = " and ".join(file for file, number in formats.items() if number == 1)
                warnings[name, rocm] = (
                    f"The fix {name} is not applied: in format 1, versions and ranges do not match "
                    f"{rocm}. To apply it, write `format: 2` in {files}."
                )
        return warnings

    def parents(self, names: Sequence[str]) -> tuple[str, ...]:
        """Leave out those of format 1, so that what misses them does not miss their variants."""
        return tuple(name for name in names if self._suffixed.get(name) != 1)

    @staticmethod
    def allows_keys_without_effect(document: Document[Any]) -> bool:
        return bool(document.value.format == 1)

    def _missed(self, scope: Any, file_format: int) -> list[str]:
        """Return the recipes with a suffix that format 1 matches only by name, not by version."""
        if all("-" in selector for selector in scope.rocm):
            return []
        return [
            name
            for name, rocm_format in self._suffixed.items()
            if name not in (*scope.rocm, *scope.except_rocm)
            and (rocm_format == 1 or (file_format == 1 and not scope.distro))
        ]

    def _aliases(self, recipe: Any, depth: int) -> tuple[str, ...]:
        """Return its aliases. In format 1, they include those of an abstract parent."""
        inherited: tuple[str, ...] = ()
        if recipe.format == 1 and "aliases" not in recipe.replace and depth:
            is_abstract = False
            for parent in (other for other in self._frameworks if other.name == recipe.extends):
                if parent.extends == parent.name:
                    inherited += parent.aliases
                else:
                    inherited, is_abstract = self._aliases(parent, depth - 1), parent.abstract
            if not is_abstract:
                inherited = ()
        return (*inherited, *recipe.aliases)
