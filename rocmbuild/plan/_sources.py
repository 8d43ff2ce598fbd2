"""Decide where each source comes from: the recipe, ``--ref`` or ``--source``."""

import re
from pathlib import Path

from msgspec import structs

from rocmbuild.catalog import Source
from rocmbuild.errors import InputError
from rocmbuild.plan._source_trees import content_hash, tree_entries
from rocmbuild.plan._spec import FixSpec, SourceSpec


class Sources:
    """Notes in ``local`` the sources that come from this machine, and in ``without_series`` those
    whose patch series is lost by that."""

    def __init__(self, given: dict[str, Path]) -> None:
        self.given = given
        self.local = dict(given)
        self.without_series: list[str] = []

    def resolve(self, name: str, origin: Source, fixes: tuple[FixSpec, ...]) -> SourceSpec:
        if origin.path and name not in self.given:
            self.local[name] = Path(origin.path)
            content = _hash_recipe_path(name, origin)
            # Where it lies shapes nothing.
            origin = structs.replace(origin, path=".")
            return SourceSpec(name=name, origin=origin, local=content, fixes=fixes)
        if (path := self.given.get(name)) is None:
            return SourceSpec(name=name, origin=origin, fixes=fixes)
        content = content_hash(path)
        if origin.lookup and content != origin.sha256:
            # The pin is only that of the default version.
            origin = structs.replace(origin, sha256=None, lookup=None)
        if path.is_file() and origin.sha256 is not None and not origin.path:
            if content != origin.sha256:
                raise InputError(
                    "wrong-checksum",
                    f"{path} has the checksum {content}, but {name} is pinned to {origin.sha256}.",
                    "Download it again; or, to build changed code, unpack it and give the folder.",
                )
            # These are the bytes that would be downloaded, so the plan stays the stock one.
            return SourceSpec(name=name, origin=origin, fixes=fixes)
        if origin.packaging or origin.series:
            self.without_series.append(name)
        is_program = path.is_file() and not origin.unpack
        return SourceSpec(
            name=name, origin=origin if is_program else None, local=content, fixes=fixes
        )

    def at_ref(self, name: str, origin: Source, ref: str) -> Source:
        if not origin.git or name in self.given:
            raise InputError(
                "conflicting-options",
                f"--ref needs a git source, and this build does not take {name} from git.",
                f"Check that revision out yourself, and pass `--source {name}=FOLDER`.",
            )
        if re.fullmatch(r"[0-9a-fA-F]{7,40}", ref):
            return structs.replace(origin, commit=ref.lower(), ref=None)
        return structs.replace(origin, commit=None, ref=ref)


def _hash_recipe_path(name: str, origin: Source) -> str:
    path = Path(origin.path or "")
    if not path.is_file() and not path.is_dir():
        raise InputError(
            "bad-source", f"The source {name}, {path}, is not a file or folder.", "Check its path."
        )
    if path.is_dir() and (origin.sha256 or not origin.unpack):
        raise InputError(
            "bad-recipe",
            f"The source {name}, {path}, is a folder, and `sha256` and `unpack` are for files.",
            "Remove them.",
        )
    for glob in origin.only:
        if not path.is_dir() or not any(tree_entries(path, [glob])):
            raise InputError(
                "bad-source", f"The source {name}, {path}, holds no {glob}.", "Check its `only`."
            )
    content = content_hash(path, origin.only)
    if origin.sha256 not in (None, content):
        raise InputError(
            "wrong-checksum",
            f"{path} has the checksum {content}, but {name} is pinned to {origin.sha256}.",
            "Get the file again, or change the recipe's sha256.",
        )
    return content
