"""Define and read check.yaml, which lies among a framework's cases for `smoke --full`."""

import re
from collections.abc import Iterator
from fnmatch import fnmatchcase
from pathlib import Path
from typing import Annotated, Literal

from msgspec import Meta

from rocmbuild import _yaml
from rocmbuild._paths import DATA
from rocmbuild._text import spelling_hint
from rocmbuild._yaml import Line, Model, Name, Word
from rocmbuild.catalog._recipes import Requirement, Variable
from rocmbuild.catalog._scope import Scope

CHECK_FILE = "check.yaml"
_SHARED = DATA / "recipes" / "cases"
_Seconds = Annotated[int, Meta(ge=1, le=86400)]
_Globs = Annotated[tuple[Line, ...], Meta(min_length=1)]


def _require_pattern(pattern: str) -> None:
    try:
        re.compile(pattern)
    except re.error as error:
        raise ValueError(f"{pattern!r} is not a regular expression: {error}") from error


def _matches(name: str, globs: tuple[str, ...]) -> bool:
    """Match globs in which brackets stand for themselves, since the names of cases hold them."""
    return any(fnmatchcase(name, glob.replace("[", "[[]")) for glob in globs)


class CaseFile(Model, frozen=True, kw_only=True):
    """What a file `cases_NAME.py` needs."""

    when: Scope = Scope()
    """The builds that it is for."""
    online: Line = ""
    """Why it needs the network. It is then skipped without `--online`, and gives no coverage."""
    requirements: tuple[Requirement, ...] = ()
    """With `online`: wheels for it to import. Their own requirements are not installed."""
    source: Name | None = None
    """With `online`: a source of the release, such as one with its own tests, which is unpacked at
    `rocmbuild_full.SOURCE`. It needs a `sha256`."""
    timeout: _Seconds | None = None
    """Its own limit for a case."""

    def __post_init__(self) -> None:
        if (self.requirements or self.source) and not self.online:
            raise ValueError("requirements and a source are downloaded, so they need online")


class KnownFailure(Model, frozen=True, kw_only=True):
    """Failures that give no wrong result, and so do not fail the check."""

    when: Scope = Scope()
    """The builds that it is for."""
    cases: _Globs
    """Globs of the cases' names."""
    message: Line
    """A regular expression that is found in the failure's message."""
    kind: Literal["refused", "case", "emulator"]
    """Whether the framework refuses with a clear error, the case is at fault, or the software GPU
    is. The last counts only there."""
    why: Line
    """What the user is told."""

    def __post_init__(self) -> None:
        _require_pattern(self.message)

    def fits(self, case: str, message: str) -> bool:
        return _matches(case, self.cases) and re.search(self.message, message) is not None


class Binaries(Model, frozen=True, kw_only=True):
    """The files of one library in the image."""

    files: _Globs
    """Globs, where `{site}` is Python's site-packages."""
    only: Line = ""
    """A regular expression for the templates that count."""
    strip: Line = ""
    """A regular expression for what is taken out of their names, such as types."""

    def __post_init__(self) -> None:
        _require_pattern(self.only)
        _require_pattern(self.strip)


class Routines(Model, frozen=True, kw_only=True):
    """The libraries whose functions must be called."""

    callers: tuple[Line, ...] = ()
    """Globs of the framework's files. A function counts if one of these holds its name."""
    libraries: dict[Line, Binaries] = {}
    """The libraries by name."""


class Unreached(Model, frozen=True, kw_only=True):
    """Templates or routines that no public operation reaches. They still count as unchecked."""

    when: Scope = Scope()
    """The builds that it is for."""
    library: Line
    """A name from `kernels` or `routines`."""
    names: _Globs
    """Globs of their names."""
    why: Line
    """The reason."""

    def fits(self, name: str) -> bool:
        return _matches(name, self.names)


class CheckFile(Model, frozen=True, kw_only=True):
    """The `check.yaml` of a [full check](recipes.md#the-full-check)."""

    format: Literal[1] = 1
    """The version of the file's format."""
    when: Scope = Scope()
    """The builds that it is for. Others have no full check."""
    env: dict[Variable, Word] = {}
    """Variables for the cases."""
    timeout: _Seconds = 600
    """The seconds after which a case counts as hung."""
    shared: tuple[Name, ...] = ()
    """Files of rocmbuild's `recipes/cases/` that run too, by `NAME`. They check what several
    frameworks' images hold."""
    files: dict[Name, CaseFile] = {}
    """The files that need something, by `NAME`."""
    failures: tuple[KnownFailure, ...] = ()
    """The known failures. The first that fits counts."""
    kernels: dict[Line, Binaries] = {}
    """The libraries that the build compiles, by name. Their templates make up the coverage."""
    routines: Routines = Routines()
    """The libraries of others."""
    unreached: tuple[Unreached, ...] = ()
    """Why the rest is not checked."""


def suite_files(folder: Path, check: CheckFile) -> dict[Path, Path]:
    """Return all that the cases are made of, by the paths that it has while they run."""
    files = {
        name: folder / name
        for name in (path.relative_to(folder) for path in folder.rglob("*") if path.is_file())
        if not any(part.startswith(".") or part == "__pycache__" for part in name.parts)
    }
    shared = (Path(f"cases_{name}.py") for name in check.shared)
    return dict(sorted(({name: _SHARED / name for name in shared} | files).items()))


def case_files(folder: Path, check: CheckFile) -> list[str]:
    return sorted({*_names_in(folder), *check.shared})


def _names_in(folder: Path) -> list[str]:
    return [path.stem.removeprefix("cases_") for path in folder.glob("cases_*.py")]


def load_check_file(folder: Path) -> CheckFile:
    document = _yaml.load(folder / CHECK_FILE, CheckFile)
    for where, problem in _bad_names(document.value, case_files(folder, document.value)):
        raise document.error(where, problem)
    return document.value


def _bad_names(check: CheckFile, files: list[str]) -> Iterator[tuple[str, str]]:
    for name in set(check.shared).difference(_names_in(_SHARED)):
        yield (
            "shared",
            f"rocmbuild has no cases_{name}.py.{spelling_hint(name, _names_in(_SHARED))}",
        )
    for name in check.files:
        if name not in files:
            yield f"files.{name}", f"there is no cases_{name}.py.{spelling_hint(name, files)}"
    for name in check.kernels.keys() & check.routines.libraries.keys():
        yield f"kernels.{name}", f"{name} is the name of a library under routines too."
    libraries = [*check.kernels, *check.routines.libraries]
    for number, entry in enumerate(check.unreached):
        if entry.library not in libraries:
            hint = spelling_hint(entry.library, libraries)
            yield f"unreached[{number}].library", f"there is no library {entry.library!r}.{hint}"
