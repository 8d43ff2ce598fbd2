"""Load recipes/diagnoses.yaml."""

from itertools import chain
from typing import Literal

from rocmbuild import _yaml
from rocmbuild._yaml import Line, Model, Name

# The most serious first.
Severity = Literal["fatal", "wrong-results", "warning", "harmless"]


class Clue(Model, frozen=True, kw_only=True):
    """Any of ``lines`` counts, in a log that has every sign of ``needs``, at least one of
    ``any_of``, and none of ``unless``."""

    lines: tuple[Line, ...]
    needs: tuple[Name, ...] = ()
    any_of: tuple[Name, ...] = ()
    unless: tuple[Name, ...] = ()


class Cause(Model, frozen=True, kw_only=True):
    """``explains`` names the causes that are mere consequences when this one is found."""

    severity: Severity
    message: Line
    remedy: Line
    clues: tuple[Clue, ...]
    explains: tuple[Name, ...] = ()


class BuildError(Model, frozen=True, kw_only=True):
    """A build step's failure, shown by ``cause``, by ``lines``, or by its id."""

    blame: Literal["build", "input", "machine"]
    cause: Name | None = None
    lines: tuple[Line, ...] = ()
    message: Line = ""
    remedy: Line


class Rules(Model, frozen=True, kw_only=True):
    format: Literal[1]
    signs: dict[Name, tuple[Line, ...]]
    causes: dict[Name, Cause]
    build_errors: dict[Name, BuildError]

    def patterns(self) -> tuple[str, ...]:
        groups = [clue.lines for cause in self.causes.values() for clue in cause.clues]
        return tuple(dict.fromkeys(chain(*self.signs.values(), *groups)))


def shipped_rules() -> Rules:
    return _yaml.load_table("diagnoses.yaml", Rules)
