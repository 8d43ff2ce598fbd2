"""Define the format of a known fix: patches/ID/fix.yaml."""

import re
from typing import Annotated, Literal

from msgspec import Meta

from rocmbuild._yaml import VERBATIM, Line, Model, Name, Word
from rocmbuild.catalog._recipes import Step, Url, Variable
from rocmbuild.catalog._scope import Scope

# The component that stands for the installed ROCm tree, whose headers a fix can edit.
ROCM = "rocm"

Glob = Annotated[
    str,
    Meta(
        pattern=r"^(?!/)(?!(.*/)?\.\.(/|$))[^\x00-\x1f]+$(?!\n)",
        description="a path or glob inside the component",
    ),
]
Globs = Annotated[tuple[Glob, ...], Meta(min_length=1)]


def _check_pattern(pattern: str | None) -> None:
    try:
        re.compile(pattern or "")
    except re.error as error:
        raise ValueError(f"{pattern!r} is not a regular expression: {error}") from error


class Edit(Model, frozen=True, kw_only=True, omit_defaults=True):
    """Finds an anchor, as plain text or as a pattern, and replaces it or adds to it."""

    files: Globs
    """Globs of the files to edit."""
    find: str | None = None
    """The anchor, as plain text."""
    pattern: str | None = None
    """The anchor, as a regular expression."""
    replace: Annotated[str, VERBATIM] | None = None
    """What takes its place. With `pattern`, it can name groups."""
    before: str = ""
    """What is put before it."""
    after: str = ""
    """What is put after it."""
    every: bool = False
    """Whether the anchor may stand more than once in a file."""
    unless: str | None = None
    """A regular expression. Files that match it need no edit."""

    def __post_init__(self) -> None:
        if bool(self.find) == bool(self.pattern):
            raise ValueError("an edit takes either find or pattern")
        if self.replace is None and not self.before and not self.after:
            raise ValueError("an edit needs replace, before or after")
        _check_pattern(self.pattern)
        _check_pattern(self.unless)


class Change(Model, frozen=True, kw_only=True, omit_defaults=True):
    """One change. It has exactly one of these keys."""

    diff: str | None = None
    """A diff in the fix's folder. The build stops unless it applies exactly."""
    edit: Edit | None = None
    """An edit. The build stops if it changes nothing, and the fix needs `checks`."""
    delete: tuple[Glob, ...] = ()
    """Globs of files and folders to delete. The build stops if one matches nothing."""
    args: tuple[Word, ...] = ()
    """Words that are added after the recipe's `args`, such as CMake options."""
    build_env: dict[Variable, Line] = {}
    """Variables for the component's compile. Two fixes must not set one differently."""
    run_env: dict[Variable, Line] = {}
    """Variables in the image."""
    rocm_step: Step | None = None
    """A command that changes the installed ROCm before anything is compiled with it. The image gets
    the files that it writes. It runs as root, with the system's `python3`."""
    runtime_step: Step | None = None
    """A command that changes the image's ROCm. It runs as root, before slimming, with the system's
    `python3`, and nothing is rebuilt for it."""
    check_step: Step | None = None
    """A command that checks the finished image, as a user who is not root."""

    def __post_init__(self) -> None:
        if sum(bool(getattr(self, kind)) for kind in self.__struct_fields__) != 1:
            raise ValueError(f"a change is one of {', '.join(self.__struct_fields__)}")
        if "HSA_OVERRIDE_GFX_VERSION" in self.run_env:
            raise ValueError("HSA_OVERRIDE_GFX_VERSION belongs to a card, not to an image")

    @property
    def touches_files(self) -> bool:
        return bool(self.diff or self.edit or self.delete)

    @property
    def is_for_image(self) -> bool:
        return bool(self.run_env or self.runtime_step or self.check_step)


class Check(Model, frozen=True, kw_only=True, omit_defaults=True):
    """What must hold after the fix's changes to files."""

    files: Globs
    """Globs of the files to check."""
    contains: str | None = None
    """A regular expression that one of them must match."""
    lacks: str | None = None
    """A regular expression that none of them may match."""

    def __post_init__(self) -> None:
        if not self.contains and not self.lacks:
            raise ValueError("a check needs contains or lacks")
        _check_pattern(self.contains)
        _check_pattern(self.lacks)


class Fix(Model, frozen=True, kw_only=True):
    """A known fix: `patches/ID/fix.yaml`."""

    format: Literal[1, 2]
    """The version of the file's format. Write 2; [format 1](recipes.md#formats) is still read."""
    title: Line
    """What it does."""
    component: Name
    """A framework's component, a library, another source of either, or `rocm` for the installed
    tree, both where they are compiled and in the image."""
    when: Scope = Scope()
    """The builds that it is for."""
    only_if_rebuilt: bool = False
    """A fix that changes a library's files or compile has it rebuilt. With `true`, it is only
    applied where the library is rebuilt anyway."""
    rebuilds: tuple[Name, ...] = ()
    """Libraries whose stock copies may have the fault, as a compiler's fault is in all that it has
    compiled. Those that the build loads are rebuilt."""
    replaces: tuple[Name, ...] = ()
    """Fixes whose work this one does in another way. Where it matches, they are left out."""
    symptom: str
    """What the user sees without it."""
    links: tuple[Url, ...] = ()
    """Where the fault was reported. Every shipped fix has one."""
    warning: Line = ""
    """What `plan` warns of where the fix is applied."""
    doubt: Line = ""
    """Why it may be wrong or needless. It is a warning, and counts against a release when none is
    asked for."""
    incomplete: Line = ""
    """What it leaves unfixed, short of a wrong result. It counts as a doubt does."""
    wrong_result: Line = ""
    """A wrong result that it leaves. Builds that it matches are refused."""
    tried_on: Line = ""
    """The real file that it was applied to."""
    changes: Annotated[tuple[Change, ...], Meta(min_length=1)]
    """Its changes, in order."""
    checks: tuple[Check, ...] = ()
    """What must hold afterwards."""

    def __post_init__(self) -> None:
        # Diffs, deletions and settings are checked by their nature; only an edit can mislead.
        if any(change.edit for change in self.changes) and not self.checks:
            raise ValueError("a fix with an edit needs checks that show its effect")

    @property
    def changes_build(self) -> bool:
        return any(not change.is_for_image for change in self.changes)

    @property
    def changes_image(self) -> bool:
        return any(change.is_for_image or change.rocm_step for change in self.changes)
